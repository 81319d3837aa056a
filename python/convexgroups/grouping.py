"""Convex groups among line segments, by geometry alone."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from . import _core
from ._checks import number, thread_count, whole
from .groups import Groups
from .segments import Floats, as_table, origin_of


@dataclass(frozen=True)
class Affinity:
    """How good a junction is (Estrada and Jepson, section 4). Distances are in pixels."""

    sigma_gap: float = 20.0
    sigma_tail: float = 10.0
    k_uncertainty: float = 15.0
    """The paper's k_u. More makes short and distant segments count for more."""
    cone_width: float = 1.5
    """How uncertain a segment's end is."""
    kappa: float = 0.25
    """The affinity of the worst junction."""
    k: int = 20
    """How many of a segment end's best junctions are normalised to sum to 1."""

    def __post_init__(self) -> None:
        for name in ("sigma_gap", "sigma_tail", "k_uncertainty"):
            number(name, getattr(self, name), 1e-3, 1e6)
        number("cone_width", self.cone_width, 0, 1e6)
        number("kappa", self.kappa, 0, 1e6)
        whole("k", self.k, 1, 1000)


@dataclass(frozen=True)
class Costs:
    """Qualitative probabilities, in powers of ε (Estrada and Jepson, Figures 5 and 6)."""

    vertex: float = 2
    free_line: float = 4
    boundary_break: float = 1
    tail: float = 3
    ending_line: float = 3
    split_line: float = 6
    crossing_line: float = 8

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            number(name, value, 0, 1e6)


def group_segments(
    segments: ArrayLike,
    *,
    affinity: Affinity | None = None,
    threshold: float = 1.5,
    threshold_step: float = 1e-6,
    angle_tolerance: float = 0.2,
    tolerance: float = 4.0,
    equivalence: float = 8.0,
    prune: bool = True,
    costs: Costs | None = None,
    max_nodes: int | None = None,
    threads: int | None = None,
) -> Groups:
    """Estrada and Jepson's search for convex groups, as published.

    Parameters
    ----------
    segments : Segments, or array of shape (N, 4) or (N, 1, 4)
    affinity : Affinity, optional
    threshold : float
        τ times K. The paper advises 1.3 to 1.5; less finds more and takes longer.
    threshold_step : float
        What τ gains at each node from one start.
    angle_tolerance : float
        How far a chain may turn the wrong way, in radians.
    tolerance : float
        How near counts as on a vertex or an outline, in pixels.
    equivalence : float
        The distance within which two polygons are the same shape, in pixels.
    prune : bool
        Whether to drop a chain at a segment that a polygon from the same start covers.
    costs : Costs, optional
    max_nodes : int, optional
        The work budget, by default a million and 2,000 for each segment.
    threads : int, optional
        By default, all cores.

    Returns
    -------
    Groups
        The most probable first.
    """
    options = {
        "affinity": vars(affinity or Affinity()),
        "threshold": number("threshold", threshold),
        "threshold_step": number("threshold_step", threshold_step),
        **_tolerances(angle_tolerance, tolerance, equivalence),
        "prune": bool(prune),
        "costs": vars(costs or Costs()),
        "max_nodes": None if max_nodes is None else whole("max_nodes", max_nodes, 1),
    }
    result = _core.group_segments(as_table(segments), options, thread_count(threads))
    return Groups._from_core(result, *origin_of(segments))


def group_by_coverage(
    segments: ArrayLike,
    *,
    min_coverage: float = 0.9,
    max_nodes: int = 10**7,
    angle_tolerance: float = 0.2,
    tolerance: float = 1.5,
    equivalence: float = 8.0,
    threads: int | None = None,
) -> Groups:
    """Jacobs' exhaustive search: every convex group whose outline is covered to `min_coverage`.

    `tolerance` is how far a segment may reach outside another's line, in pixels. The other
    parameters are those of `group_segments`. Groups are ranked, and scored, by their coverage.
    """
    options = {
        "min_coverage": number("min_coverage", min_coverage, 0.01, 1),
        "max_nodes": whole("max_nodes", max_nodes, 1),
        **_tolerances(angle_tolerance, tolerance, equivalence),
    }
    result = _core.group_by_coverage(as_table(segments), options, thread_count(threads))
    return Groups._from_core(result, *origin_of(segments))


def normalised_affinities(
    segments: ArrayLike, *, affinity: Affinity | None = None, threads: int | None = None
) -> Floats:
    """The values that `group_segments` compares with τ, as in the paper's Figures 2 and 3.

    Returns
    -------
    (2 N, K) array
        A row for each end of each of the N distinct segments, best first, that sums to 1.
    """
    affinity = affinity or Affinity()
    values = _core.normalised_affinities(as_table(segments), vars(affinity), thread_count(threads))
    return values.reshape(-1, affinity.k)


def _tolerances(angle_tolerance: float, tolerance: float, equivalence: float) -> dict[str, float]:
    return {
        "angle_tolerance": number("angle_tolerance", angle_tolerance, 0, 1),
        "tolerance": number("tolerance", tolerance, 0, 1e6),
        "equivalence": number("equivalence", equivalence, 0, 1e6),
    }
