"""Convex shapes and man-made structure in photos, by grouping line segments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._core import __version__

if TYPE_CHECKING:
    from .cropping import crop
    from .drawing import draw
    from .estimators import StructureClassifier, StructureFeatures
    from .finding import find_groups
    from .grouping import Affinity, Costs, group_by_coverage, group_segments, normalised_affinities
    from .groups import Group, Groups, Stats
    from .index import Index
    from .model import Classification, Match, Model, classify
    from .reading import read_image
    from .segments import Segments, detect_segments, fold_lines
    from .structure import Structure, Thresholds, analyze_structure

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


_MODULES = (
    *("reading", "segments", "groups", "finding", "cropping", "structure", "drawing"),
    *("grouping", "model", "index", "estimators"),
)


def __getattr__(name: str) -> Any:
    # Modules load when first needed, cheapest first: importing them all outlasts a photo's search.
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f".{module}", __name__), name, None):
            return globals().setdefault(name, found)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
