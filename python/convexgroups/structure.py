"""Evidence of man-made structure in one photo, by Iqbal and Aggarwal's perceptual grouping."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._checks import number, thread_count, whole
from ._preview import Previewed
from .reading import ImageLike, load_for_core, path_of
from .segments import Floats, Segments, as_table, origin_of

Indices: TypeAlias = NDArray[np.int64]

WORKING_SIDE = 448
SIDES = (16, 8192)
LAYERS = (
    *("segments", "lines", "parallel_lines", "parallel_groups", "significant_groups"),
    *("spanning_tree", "coterminations", "l_junctions", "u_junctions", "polygons"),
)
KEY_LAYERS = ("lines", "significant_groups", "l_junctions", "u_junctions", "polygons")
"""Those behind the three features."""


@dataclass(frozen=True)
class Thresholds:
    """The paper's Table 2. Angles are in degrees, and lengths in pixels of the working size."""

    edge_strength: float = 0.1
    """δe: a strong edge's share of the strongest."""
    angle: float = 5.0
    """δa: between lines that are folded, or parallel."""
    neighbourhood: float = 5.0
    """δn: between lines that are folded, or end together."""
    cotermination_angle: float = 30.0
    """δc: the least angle of a cotermination."""
    length: float = 10.0
    """δl: of a retained line."""
    l_angle: float = 30.0
    """δla: how far an L may be from a right angle."""
    u_angle: float = 30.0
    """δua: how far the lines of a U may be from their ideal directions."""
    length_ratio: float = 0.5
    """δpg1: shorter over longer line in a parallel group."""
    distance_ratio: float = 2.5
    """δpg2: the distance of two such lines over their mean length."""
    overlap: float = 0.5
    """δpg3: the share by which their projections overlap."""
    axis_angle: float = 30.0
    """δspga: how far a significant group may be from an axis."""
    compactness: float = 2.25
    """δQ: a polygon's squared perimeter over its area, relative to that of its hull."""
    cavities: float = 0.33
    """δcv: a polygon's vertices inside its hull over those on it."""
    max_edges: int = 20
    """δne: of a polygon."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            number(name, value, 0, 90 if name.endswith("angle") else 1e6)
        whole("max_edges", self.max_edges)


PUBLISHED = Thresholds()


class Junctions(NamedTuple):
    """Pairs of lines that end together."""

    lines: Indices
    """Rows of two indices into `Structure.lines`."""
    points: Floats
    """Where they cross."""


class Graph(NamedTuple):
    """The cotermination graph. Each edge outside the spanning forest closes one circuit."""

    vertices: Floats
    edges: Indices
    """Rows of two indices into `vertices`."""
    lines: Indices
    """Each edge's index into `Structure.lines`."""
    weights: Indices
    in_tree: NDArray[np.bool_]


class Structure(Previewed):
    """The hierarchy of groups in a photo. Junctions and groups hold indices into `lines`."""

    def __init__(
        self, arrays: dict[str, Any], image_size: tuple[int, int] | None, path: str | None
    ) -> None:
        self._arrays = arrays
        self.image_size = image_size
        self.path = path
        self.features: Floats = arrays["features"]
        """The shares of lines in Ls, in Us, and in significant parallel groups or polygons."""
        self.counts: dict[str, int] = dict(arrays["counts"])
        """The paper's Table 1."""
        self.segments = Segments(arrays["segments"], image_size, path)
        """All that were detected or given."""
        self.lines = Segments(arrays["lines"], image_size, path)
        """The retained lines: strong, folded and long."""
        self.coterminations = Junctions(
            arrays["corner_lines"].reshape(-1, 2), arrays["corner_points"]
        )
        self.u_junctions: Indices = arrays["u_lines"].reshape(-1, 4)
        """Rows of an arm, the base line of each L, and the other arm. The bases may be one line."""
        self.clusters: Indices = arrays["clusters"]
        """Each line's cluster of orientations, or -1 if it has no parallel."""

    @property
    def l_junctions(self) -> Junctions:
        return Junctions(*(rows[self._arrays["is_l"]] for rows in self.coterminations))

    @property
    def parallel_groups(self) -> list[Indices]:
        return self._runs("group_lines", "group_offsets")

    @property
    def significant_groups(self) -> list[Indices]:
        groups = self.parallel_groups
        return [groups[index] for index in np.flatnonzero(self._arrays["is_significant"])]

    @property
    def graph(self) -> Graph:
        rows = self._arrays["edges"].reshape(-1, 5)
        return Graph(self._arrays["vertices"], rows[:, :2], rows[:, 2], rows[:, 3], rows[:, 4] == 1)

    @property
    def polygons(self) -> list[Floats]:
        """The vertices of each circuit that passes the four tests."""
        return self._runs("polygon_corners", "polygon_offsets")

    def layer(self, name: str) -> Floats:
        """Rows of x1, y1, x2, y2: the lines of one of `LAYERS`."""
        if name not in LAYERS:
            raise ValueError(f"there is no layer {name!r}; choose from {', '.join(LAYERS)}")
        if name in ("segments", "lines"):
            return np.asarray(getattr(self, name))
        if name == "polygons":
            sides = [np.c_[corners, np.roll(corners, -1, axis=0)] for corners in self.polygons]
            return np.concatenate([np.empty((0, 4)), *sides])
        arrays = self._arrays
        sizes = np.diff(arrays["group_offsets"])
        members = {
            "parallel_lines": np.flatnonzero(self.clusters >= 0),
            "parallel_groups": arrays["group_lines"],
            "significant_groups": arrays["group_lines"][arrays["is_significant"].repeat(sizes)],
            "spanning_tree": self.graph.lines[self.graph.in_tree],
            "coterminations": self.coterminations.lines,
            "l_junctions": self.l_junctions.lines,
            "u_junctions": self.u_junctions,
        }
        return np.asarray(np.asarray(self.lines)[np.unique(members[name])])

    def _runs(self, values: str, offsets: str) -> list[NDArray[Any]]:
        return [self._arrays[values][a:b] for a, b in pairwise(self._arrays[offsets].tolist())]

    def _points(self) -> Floats:
        return self.segments._points()

    def __repr__(self) -> str:
        return f"<structure of {len(self.lines)} lines, features {self.features.round(3).tolist()}>"


def analyze_structure(
    image: ImageLike | ArrayLike,
    *,
    thresholds: Thresholds | None = None,
    working_side: int = WORKING_SIDE,
    threads: int | None = None,
) -> Structure:
    """Iqbal and Aggarwal's groups and features, as published.

    Parameters
    ----------
    image : path, PIL image, array, or segments
        An array of shape (N, 4) or (N, 1, 4) is taken for segments, which are used as they are.
    thresholds : Thresholds, optional
    working_side : int
        A photo is analysed with the area of a square of this side, because the thresholds are in
        pixels. The results are in the pixels of the photo itself.
    threads : int, optional
        By default, all cores.

    Examples
    --------
    >>> window = [[0, 0, 40, 0], [40, 0, 40, 60], [40, 60, 0, 60], [0, 60, 0, 0]]
    >>> analyze_structure(window).counts["l_junctions"]
    4
    """
    thresholds = thresholds or PUBLISHED
    source: Any = np.asarray(image) if isinstance(image, list | tuple) else image
    shape = getattr(source, "shape", ())
    if isinstance(source, Segments) or shape[1:] in ((4,), (1, 4)) or shape == (0,):
        return Structure(
            _core.analyze_lines(as_table(source), vars(thresholds)), *origin_of(source)
        )
    return analyze_photo(source, thresholds, working_side, threads)


def analyze_photo(
    image: ImageLike, thresholds: Thresholds, working_side: int, threads: int | None
) -> Structure:
    return Structure(*measure_photo(image, thresholds, working_side, threads, True), path_of(image))


def measure_photo(
    image: ImageLike, thresholds: Thresholds, working_side: int, threads: int | None, groups: bool
) -> tuple[dict[str, Any], tuple[int, int]]:
    """The core's arrays, without `groups` only the features and statistics, and the full size."""
    side, cores = whole("working_side", working_side, *SIDES), thread_count(threads)
    # With fewer pixels to spare, a JPEG decoder's own reduction would show in the features.
    pixels, size = load_for_core(image, 2 * side**2)
    return _core.analyze_photo(pixels, size, side, vars(thresholds), groups, cores), size
