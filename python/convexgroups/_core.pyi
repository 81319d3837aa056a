from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Pixels: TypeAlias = NDArray[np.uint8]
_Table: TypeAlias = NDArray[np.float64]
_Offsets: TypeAlias = NDArray[np.int64]
_Options: TypeAlias = Mapping[str, Any]
_Groups: TypeAlias = tuple[_Table, _Offsets, _Table, _Offsets, _Table, tuple[int, int, int, bool]]

__all__ = [
    "__version__",
    "analyze_lines",
    "analyze_photo",
    "clipped",
    "convex_hull",
    "cue_names",
    "detect_segments",
    "find_groups",
    "fold_lines",
    "group_by_coverage",
    "group_segments",
    "label_image",
    "normalised_affinities",
    "statistic_names",
    "training_examples",
]
__version__: str

def detect_segments(pixels: _Pixels, options: _Options, threads: int) -> _Table: ...
def fold_lines(lines: _Table, options: _Options) -> _Table: ...
def normalised_affinities(lines: _Table, options: _Options, threads: int) -> _Table: ...
def group_segments(lines: _Table, options: _Options, threads: int) -> _Groups: ...
def group_by_coverage(lines: _Table, options: _Options, threads: int) -> _Groups: ...
def find_groups(
    pixels: _Pixels, mask: _Pixels | None, options: _Options, threads: int
) -> _Groups: ...
def training_examples(
    pixels: _Pixels, weights: _Options, second_round: bool
) -> tuple[_Table, _Offsets, NDArray[np.float32]]: ...
def cue_names() -> dict[str, list[str]]: ...
def analyze_photo(
    pixels: _Pixels,
    full: tuple[int, int],
    working_side: int,
    thresholds: _Options,
    whole: bool,
    threads: int,
) -> dict[str, Any]: ...
def analyze_lines(lines: _Table, thresholds: _Options) -> dict[str, Any]: ...
def statistic_names() -> list[str]: ...
def convex_hull(points: _Table) -> _Table: ...
def clipped(points: _Table, width: float, height: float) -> _Table: ...
def label_image(
    vertices: _Table, offsets: _Offsets, width: int, height: int
) -> NDArray[np.int32]: ...
