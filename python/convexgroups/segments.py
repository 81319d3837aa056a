"""Line segments: detecting them, folding them, and taking other detectors' segments."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _checks, _core
from ._preview import Previewed
from .reading import ImageLike, load_for_core, path_of

Floats: TypeAlias = NDArray[np.float64]


class Segments(Previewed):
    """Line segments. `np.asarray(segments)` has rows of x1, y1, x2, y2.

    An integer index gives one row; a slice, mask or list of indices gives `Segments`.
    """

    def __init__(
        self, table: Floats, image_size: tuple[int, int] | None = None, path: str | None = None
    ) -> None:
        self._table = table
        self.image_size = image_size
        self.path = path

    @property
    def strengths(self) -> Floats:
        """The mean gradient along each, in grey levels a pixel; 1 for other detectors' segments."""
        return self._table[:, 4]

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.linalg.norm(self._table[:, 2:4] - self._table[:, :2], axis=1))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._table[:, :4], dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[Floats]:
        return iter(self._table[:, :4])

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int | np.integer | tuple):
            return self._table[:, :4][index]
        return Segments(self._table[index], self.image_size, self.path)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Segments) and np.array_equal(self._table, other._table)

    def __repr__(self) -> str:
        return f"<{len(self)} segments>"

    def _points(self) -> Floats:
        return self._table[:, :4].reshape(-1, 2)


def as_table(segments: ArrayLike) -> Floats:
    """Checked rows of x1, y1, x2, y2 and strength."""
    if segments is None:  # What OpenCV's detectors return when they find nothing.
        return np.empty((0, 5))
    rows = np.asarray(segments)
    if rows.dtype.kind not in "iuf":
        raise TypeError(f"segments must be an array of real numbers, not of {rows.dtype}")
    if rows.shape[1:] not in ((4,), (1, 4), (2, 2)) and rows.shape != (0,):
        raise ValueError(f"segments must have the shape (N, 4) or (N, 1, 4), not {rows.shape}")
    if len(rows) > _checks.MAX_SEGMENTS:
        raise ValueError(f"{len(rows):,} segments are over the limit of {_checks.MAX_SEGMENTS:,}")
    table = np.empty((len(rows), 5))
    table[:, :4] = rows.reshape(-1, 4)
    table[:, 4] = segments.strengths if isinstance(segments, Segments) else 1
    if not np.isfinite(table).all():
        raise ValueError("the segments hold NaN or infinity")
    if np.abs(table).max(initial=0) > _checks.MAX_COORDINATE:
        raise ValueError(f"segments' coordinates must be within ±{_checks.MAX_COORDINATE:g}")
    return table


def origin_of(segments: object) -> tuple[tuple[int, int] | None, str | None]:
    """The size and path of the photo that segments came from, where known."""
    return (segments.image_size, segments.path) if isinstance(segments, Segments) else (None, None)


def detect_segments(
    image: ImageLike,
    *,
    min_length: float = 12.0,
    min_gradient: float = 4.0,
    tolerance: float = 1.1,
    threads: int | None = None,
) -> Segments:
    """The straight edges of a picture at full resolution, by Burns' method.

    Parameters
    ----------
    image : path, PIL image or array
    min_length : float
        In pixels.
    min_gradient : float
        In grey levels a pixel. A sharp step of 11 levels has a gradient of about 4.
    tolerance : float
        How far an edge may stray from its segment, in pixels. Less cuts curves finer.
    threads : int, optional
        By default, all cores.

    Returns
    -------
    Segments
        Each runs with the darker side on its right on screen.
    """
    options = {
        "min_length": _checks.number("min_length", min_length),
        "min_gradient": _checks.number("min_gradient", min_gradient),
        "tolerance": _checks.number("tolerance", tolerance, above=True),
    }
    pixels, size = load_for_core(image)
    table = _core.detect_segments(pixels, options, _checks.thread_count(threads))
    return Segments(table, size, path_of(image))


def fold_lines(
    segments: ArrayLike, *, max_angle: float = 5.0, max_offset: float = 5.0, max_gap: float = 5.0
) -> Segments:
    """Merge segments that continue or double each other (Iqbal and Aggarwal, section 2.6).

    Parameters
    ----------
    segments : Segments, or array of shape (N, 4) or (N, 1, 4)
    max_angle : float
        δa: the angle to the base segment, in degrees.
    max_offset : float
        δn: the distance of both ends from the base segment's line, in pixels.
    max_gap : float
        δn: the gap between two ends, in pixels.
    """
    options = {
        "max_angle": _checks.number("max_angle", max_angle, 0, 90),
        "max_offset": _checks.number("max_offset", max_offset, 0, 1e6),
        "max_gap": _checks.number("max_gap", max_gap, 0, 1e6),
    }
    return Segments(_core.fold_lines(as_table(segments), options), *origin_of(segments))
