"""Convex groups: the results of every search."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _checks, _core
from ._preview import Previewed
from .segments import Floats


@dataclass(frozen=True)
class Stats:
    """What a search did."""

    nodes: int
    """Segments added to a chain."""
    found: int
    """Closed chains, variants of one shape included."""
    distinct: int
    """Shapes that differ, before any filter by score."""
    complete: bool
    """False if the work budget ran out somewhere."""


@dataclass(frozen=True, eq=False, repr=False)
class Group(Previewed):
    """A convex polygon."""

    vertices: Floats
    """Rows of x, y; clockwise on screen from the least x + y."""
    score: float
    """From 0 to 1; higher is better."""
    coverage: float
    """The share of the outline that segments cover."""
    segments: Floats
    """Rows of x1, y1, x2, y2: the segments that support it, in order."""
    on_border: bool = False
    """Whether the photo's border cuts it off."""
    image_size: tuple[int, int] | None = None
    path: str | None = None

    def _triangles(self) -> tuple[Floats, Floats]:
        """The areas and centres, relative to the first vertex, of a fan of triangles."""
        a, b = self.vertices[1:-1] - self.vertices[0], self.vertices[2:] - self.vertices[0]
        return (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2, (a + b) / 3

    @property
    def area(self) -> float:
        return float(self._triangles()[0].sum())

    @property
    def perimeter(self) -> float:
        sides = np.diff(self.vertices, axis=0, append=self.vertices[:1])
        return float(np.linalg.norm(sides, axis=1).sum())

    @property
    def centroid(self) -> tuple[float, float]:
        areas, centres = self._triangles()
        x, y = self.vertices[0] + areas @ centres / areas.sum()
        return float(x), float(y)

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        ring = self.vertices.tolist()
        return {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.vertices, dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        fields = ("vertices", "score", "coverage", "segments", "on_border")
        return isinstance(other, Group) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in fields
        )

    def __repr__(self) -> str:
        return (
            f"<group of {len(self.vertices)} sides, area {self.area:.0f}, score {self.score:.2f}>"
        )

    def _points(self) -> Floats:
        return self.vertices


Arrays = tuple[Floats, NDArray[np.int64], Floats, NDArray[np.int64], Floats]
"""All vertices, where each group's begin, the same for segments, and each group's numbers."""


class Groups(Previewed, Sequence[Group]):
    """Convex polygons, best first. A slice is `Groups` again."""

    def __init__(
        self,
        arrays: Arrays,
        stats: Stats,
        image_size: tuple[int, int] | None = None,
        path: str | None = None,
    ) -> None:
        self._arrays = arrays
        self.stats = stats
        self.image_size = image_size
        self.path = path

    @classmethod
    def _from_core(cls, result: Any, size: tuple[int, int] | None, path: str | None) -> Self:
        return cls(result[:5], Stats(*result[5]), size, path)

    def filter(self, keep: Callable[[Group], object]) -> "Groups":
        """Those for which the function `keep(group)` is true."""
        return Groups(pack([g for g in self if keep(g)]), self.stats, self.image_size, self.path)

    def __len__(self) -> int:
        return len(self._arrays[4])

    def __iter__(self) -> Iterator[Group]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Group: ...
    @overload
    def __getitem__(self, index: slice) -> "Groups": ...
    def __getitem__(self, index: int | slice) -> "Group | Groups":
        if isinstance(index, slice):
            chosen = [self[i] for i in range(len(self))[index]]
            return Groups(pack(chosen), self.stats, self.image_size, self.path)
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no group {index}: {len(self)} were found")
        i = index % len(self)
        vertices, vertex_from, segments, segment_from, numbers = self._arrays
        score, coverage, on_border = numbers[i].tolist()
        return Group(
            vertices[vertex_from[i] : vertex_from[i + 1]],
            score,
            coverage,
            segments[segment_from[i] : segment_from[i + 1]],
            bool(on_border),
            self.image_size,
            self.path,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Groups) and all(map(np.array_equal, self._arrays, other._arrays))

    def __repr__(self) -> str:
        return f"<{len(self)} groups" + (f", the best is a {self[0]!r}>" if self else ">")

    def _points(self) -> Floats:
        return self._arrays[0]

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        from .exports import feature_collection

        return feature_collection(self)

    def contours(self) -> list[NDArray[np.int32]]:
        """Outlines rounded to pixels, as `cv2.drawContours` takes them."""
        points = np.rint(self._arrays[0]).astype(np.int32)[:, None]
        return np.split(points, self._arrays[1][1:-1]) if self else []

    def labels(self, shape: tuple[int, ...] | None = None) -> NDArray[np.int32]:
        """A label image for scikit-image and napari: 0 is background, and group i is i + 1.

        A pixel belongs to a polygon if its centre does. Smaller shapes lie on top of larger ones.
        `shape` is (height, width), by default the photo's.
        """
        height, width = shape[:2] if shape else self._frame()[::-1]
        _checks.image_size(_checks.whole("width", width, 1), _checks.whole("height", height, 1))
        return _core.label_image(self._arrays[0], self._arrays[1], width, height)

    def save(
        self, path: str | os.PathLike[str], format: str | None = None, *, label: str = "shape"
    ) -> None:
        """Write one file, atomically.

        `format` is json, geojson, coco, yolo, labelme, svg or csv; by default the suffix decides.
        `label` is the class name in COCO and LabelMe.
        """
        from .exports import save

        save(self, path, format, label)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Groups":
        """Read a file that was saved as json."""
        from .exports import load

        return load(path)


def pack(groups: Sequence[Group]) -> Arrays:
    def joined(parts: list[Floats], columns: int) -> tuple[Floats, NDArray[np.int64]]:
        firsts = np.cumsum([0, *map(len, parts)], dtype=np.int64)
        return np.concatenate([np.empty((0, columns)), *parts]), firsts

    numbers = np.array([(g.score, g.coverage, g.on_border) for g in groups], float).reshape(-1, 3)
    vertices, segments = [g.vertices for g in groups], [g.segments for g in groups]
    return (*joined(vertices, 2), *joined(segments, 4), numbers)
