"""Nearest neighbours on feature vectors: classes, ranked retrieval and saved models."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._checks import whole
from ._files import read_document, write_atomically
from .features import Settings, feature_names, features_of
from .reading import ImageLike
from .segments import Floats
from .structure import Structure

FORMAT, VERSION = "convexgroups-model", 1
EXAMPLES_FILE = Path(__file__).parent / "fitted" / "examples.json"
RANKINGS = ("centre", "examples")
BLOCK = 1 << 17
"""How many distances are held at once."""

Places: TypeAlias = NDArray[np.intp]
Test: TypeAlias = Callable[[Floats], NDArray[np.bool_]]


@dataclass(frozen=True)
class Match:
    """A photo in a ranking."""

    path: str | None
    """None for a photo that was given as pixels."""
    distance: float
    label: Any
    """The class that the model gives it."""
    index: int | None = None
    """Its place among the photos given to `rank`."""


@dataclass(frozen=True)
class Classification:
    label: Any
    probabilities: dict[Any, float]
    """Each class's share of the nearest examples."""
    features: dict[str, float]
    structure: Structure
    """The lines behind the decision, for `draw`."""


class Model:
    """Feature vectors with their labels. A photo takes the commonest class of the nearest few."""

    def __init__(
        self,
        examples: ArrayLike,
        labels: ArrayLike,
        n_neighbors: int = 1,
        kind: str = "extended",
        settings: Settings | None = None,
    ) -> None:
        self.kind, self.settings = kind, settings or Settings()
        self.n_neighbors = whole("n_neighbors", n_neighbors, 1)
        self.examples = np.array(examples, float)
        self.classes, self._codes, sizes = np.unique(labels, False, True, True)
        if not len(sizes):
            raise ValueError("there are no photos to learn from")
        if self.examples.shape != (*self._codes.shape, len(feature_names(kind))):
            raise ValueError(f"each label needs one row of {len(feature_names(kind))} features")
        if not np.isfinite(self.examples).all():
            raise ValueError("the features hold NaN or infinity")
        if sizes.min() < self.n_neighbors:
            raise ValueError(
                f"the class {self.classes.tolist()[sizes.argmin()]!r} has {sizes.min()} photos,"
                f" fewer than K = n_neighbors = {self.n_neighbors}"
            )

    def probabilities(self, features: Floats) -> Floats:
        """For each row, the share of each of `classes` among its nearest examples."""
        votes = np.zeros((len(features), len(self.classes)))
        squares, step = (self.examples**2).sum(axis=1), max(1, BLOCK // len(self.examples))
        for first in range(0, len(features), step):
            apart = features[first : first + step] @ (-2 * self.examples.T)
            apart += squares
            rows = np.arange(len(apart))
            for rank in range(1, self.n_neighbors + 1):
                nearest = apart.argmin(axis=1)
                apart[rows, nearest] = np.inf
                # The nearer example decides a tie.
                votes[first + rows, self._codes[nearest]] += 1 + 1e-9 / rank**2
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def predict(self, features: Floats) -> NDArray[Any]:
        return np.asarray(self.classes[self.probabilities(features).argmax(axis=1)])

    def distances(self, features: Floats, label: Any, by: str) -> Floats:
        """From each row to the class's centre, or to the nearest of its examples."""
        if by not in RANKINGS:
            raise ValueError(f'by must be "centre" or "examples", not {by!r}')
        if label not in (known := self.classes.tolist()):
            raise ValueError(f"the model has no class {label!r}; it has {known}")
        own = self.examples[self._codes == known.index(label)]
        return nearest_distance(
            features, own.mean(axis=0, keepdims=True) if by == "centre" else own
        )

    def ranking(
        self, features: Floats, label: Any, by: str, limit: int | None
    ) -> tuple[Places, Floats]:
        """The rows of `features` in the order of the paper's section 4.3, and their distances."""
        distances = self.distances(features, label, by)
        order = best_rows(features, distances, self.admits(label, by), limit)
        return order, distances[order]

    def admits(self, label: Any, by: str) -> Test | None:
        """Which rows take part in a ranking, unless all do."""
        return (lambda features: self.predict(features) == label) if by == "centre" else None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, atomically."""
        labels = self.classes[self._codes].tolist()
        if not all(isinstance(label, str | int | float) for label in labels):
            raise ValueError("only a model whose labels are text or numbers can be saved")
        document = {"format": FORMAT, "version": VERSION, "kind": self.kind}
        document |= {"settings": self.settings.document(), "n_neighbors": self.n_neighbors}
        document |= {"labels": labels, "examples": self.examples.tolist()}
        text = json.dumps(document, default=np.generic.item)
        write_atomically(path, f"{text}\n".encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        document = read_document(path, FORMAT, VERSION)
        try:
            fields = [document[name] for name in ("examples", "labels", "n_neighbors", "kind")]
            return cls(*fields, settings=Settings.from_document(document["settings"]))  # type: ignore[misc]
        except (KeyError, TypeError) as error:
            raise ValueError(f"{path}: a damaged model: {error!r}") from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None


def best_rows(
    features: Floats, distances: Floats, accepts: Test | None, limit: int | None
) -> Places:
    """The nearest rows that are accepted, nearest first."""
    order = distances.argsort(kind="stable")
    if accepts is None:
        return order[:limit]
    # Classing is the slow part, so it stops once there are enough.
    kept, count = [order[:0]], 0
    for first in range(0, len(order), 1024):
        if limit is not None and count >= limit:
            break
        rows = order[first : first + 1024]
        kept.append(rows[accepts(features[rows])])
        count += len(kept[-1])
    return np.concatenate(kept)[:limit]


def nearest_distance(features: Floats, targets: Floats) -> Floats:
    """From each row of `features` to the nearest row of `targets`."""
    result, step = np.empty(len(features)), max(1, BLOCK // max(targets.shape))
    squares = (targets**2).sum(axis=1)
    for first in range(0, len(features), step):
        rows = features[first : first + step]
        # The product only picks the target: its rounding would show in small distances.
        nearest = (rows @ (-2 * targets.T) + squares).argmin(axis=1) if len(targets) > 1 else 0
        offsets = rows - targets[nearest]
        result[first : first + step] = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    return result


class _Fitted(Protocol):
    def _model(self) -> Model: ...


ModelLike: TypeAlias = Model | _Fitted | str | os.PathLike[str] | None


@cache
def _built_in() -> Model:
    return Model.load(EXAMPLES_FILE)


def as_model(model: ModelLike) -> Model:
    if model is None:
        return _built_in()
    if isinstance(model, str | os.PathLike):
        return Model.load(model)
    if not isinstance(model, Model) and not hasattr(model, "_model"):
        raise TypeError(f"a model must be a StructureClassifier or its file, not {model!r}")
    return model if isinstance(model, Model) else model._model()


def matches(
    paths: Sequence[str | None], distances: Floats, labels: NDArray[Any], places: Any = None
) -> list[Match]:
    indices = [None] * len(paths) if places is None else places.tolist()
    return list(map(Match, paths, distances.tolist(), labels.tolist(), indices))


def classify(
    image: ImageLike, *, model: ModelLike = None, threads: int | None = None
) -> Classification:
    """Whether a photo shows "structure", "non-structure", or something "intermediate".

    Parameters
    ----------
    image : path, PIL image or array
    model : StructureClassifier, Model, or the file of one, optional
        For your own classes, in place of the built-in examples.
    threads : int, optional
        By default, all cores.
    """
    chosen = as_model(model)
    structure = chosen.settings.analyze(image, threads)
    features = features_of(structure._arrays, chosen.kind)
    shares, classes = chosen.probabilities(features[None])[0], chosen.classes.tolist()
    return Classification(
        classes[shares.argmax()],
        dict(zip(classes, shares.round(6).tolist(), strict=True)),
        dict(zip(feature_names(chosen.kind), features.tolist(), strict=True)),
        structure,
    )
