"""A photo's feature vector, and the settings that two vectors must share to be compared."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from operator import mul
from pathlib import Path
from typing import Any, Self

import numpy as np

from . import _core
from ._checks import whole
from .reading import ImageLike
from .segments import Floats
from .structure import (
    PUBLISHED,
    SIDES,
    WORKING_SIDE,
    Structure,
    Thresholds,
    analyze_photo,
    measure_photo,
)

REVISION = 1
"""Of the way from pixels to features. Stored features are only compared within one revision."""
WEIGHTS_FILE = Path(__file__).parent / "fitted" / "features.json"

PAPER = ("l_junctions", "u_junctions", "groups_and_polygons")
AXES = ("man_made", "built_up")
"""Weighted sums of all the statistics: structure or nature, and how much of the view it takes."""
PLAIN = (
    *PAPER,
    *("upright", "level", "sloping", "oblique", "density", "long", "concentration", "top"),
    *("bottom", "occupied", "square", "dark_below_top", "strength_spread"),
)
"""Statistics that are features as they are, so that other classes than ours can be told apart."""
NAMES = {"paper": PAPER, "extended": (*AXES, *PLAIN)}

BUILT_UP_WEIGHT = 0.8
PLAIN_SPREAD = 0.125
"""The standard deviation that each plain statistic is scaled to."""
SPARSE_DENSITY = 8.0
"""With fewer lines than this, the axes fade to zero."""


class Weights:
    """Turns a photo's statistics into extended features."""

    def __init__(self, document: dict[str, dict[str, float]]) -> None:
        names = _core.statistic_names()
        self._axes = [([document[a][name] for name in names], document[a]["bias"]) for a in AXES]
        self._plain = [(names.index(n), PLAIN_SPREAD / document["spread"][n]) for n in PLAIN]
        self._density = names.index("density")

    def __call__(self, statistics: Floats) -> Floats:
        # For so few numbers, lists are quicker than NumPy.
        values = statistics.tolist()
        # Saturation draws the clear cases of a class together, which is what few examples need.
        first, second = (
            math.tanh((sum(map(mul, slopes, values)) + bias) / 2) for slopes, bias in self._axes
        )
        man_made = (1 + first) * min(1, values[self._density] / SPARSE_DENSITY)
        built_up = BUILT_UP_WEIGHT * second * man_made / 2
        return np.array([man_made, built_up, *(values[i] * scale for i, scale in self._plain)])


@cache
def _weights() -> Weights:
    return Weights(json.loads(WEIGHTS_FILE.read_bytes()))


def feature_names(kind: str) -> tuple[str, ...]:
    if not isinstance(kind, str) or kind not in NAMES:
        raise ValueError(f'kind must be "extended" or "paper", not {kind!r}')
    return NAMES[kind]


def features_of(measures: Mapping[str, Floats], kind: str) -> Floats:
    return measures["features"] if kind == "paper" else _weights()(measures["statistics"])


@dataclass(frozen=True)
class Settings:
    """All that decides a photo's features, of either kind."""

    thresholds: Thresholds = PUBLISHED
    working_side: int = WORKING_SIDE

    def __post_init__(self) -> None:
        if not isinstance(self.thresholds, Thresholds):
            raise TypeError(f"thresholds must be a Thresholds, not {self.thresholds!r}")
        whole("working_side", self.working_side, *SIDES)

    def analyze(self, image: ImageLike, threads: int | None) -> Structure:
        return analyze_photo(image, self.thresholds, self.working_side, threads)

    def measure(self, image: ImageLike, threads: int | None) -> Mapping[str, Floats]:
        """Only what `features_of` needs."""
        return measure_photo(image, self.thresholds, self.working_side, threads, False)[0]

    def document(self) -> dict[str, Any]:
        return {"revision": REVISION, **asdict(self)}

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Self:
        if document["revision"] != REVISION:
            raise ValueError(
                f"its features are of revision {document['revision']}, and this release makes"
                f" revision {REVISION}; upgrade convexgroups"
            )
        return cls(Thresholds(**document["thresholds"]), document["working_side"])
