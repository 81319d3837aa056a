"""Convex shapes and man-made structure in photos, by grouping line segments."""

from ._core import __version__
from .cropping import crop
from .drawing import draw
from .finding import find_groups
from .grouping import Affinity, Costs, group_by_coverage, group_segments, normalised_affinities
from .groups import Group, Groups, Stats
from .reading import read_image
from .segments import Segments, detect_segments, fold_lines

__all__ = [
    "Affinity",
    "Costs",
    "Group",
    "Groups",
    "Segments",
    "Stats",
    "__version__",
    "crop",
    "detect_segments",
    "draw",
    "find_groups",
    "fold_lines",
    "group_by_coverage",
    "group_segments",
    "normalised_affinities",
    "read_image",
]
