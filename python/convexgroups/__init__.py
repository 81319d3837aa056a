"""Convex shapes and man-made structure in photos, by grouping line segments."""

from typing import TYPE_CHECKING, Any

from ._core import __version__
from .cropping import crop
from .drawing import draw
from .finding import find_groups
from .grouping import Affinity, Costs, group_by_coverage, group_segments, normalised_affinities
from .groups import Group, Groups, Stats
from .index import Index
from .model import Classification, Match, Model, classify
from .reading import read_image
from .segments import Segments, detect_segments, fold_lines
from .structure import Structure, Thresholds, analyze_structure

if TYPE_CHECKING:
    from .estimators import StructureClassifier, StructureFeatures

__all__ = [
    "Affinity",
    "Classification",
    "Costs",
    "Group",
    "Groups",
    "Index",
    "Match",
    "Model",
    "Segments",
    "Stats",
    "Structure",
    "StructureClassifier",
    "StructureFeatures",
    "Thresholds",
    "__version__",
    "analyze_structure",
    "classify",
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


def __getattr__(name: str) -> Any:
    # scikit-learn takes longer to import than a hundred photos take to analyse.
    if name in ("StructureClassifier", "StructureFeatures"):
        from . import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
