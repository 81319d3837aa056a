"""scikit-learn estimators that take photos."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ._batch import on_threads
from ._checks import thread_count, whole
from .features import Settings, feature_names, features_of
from .model import Match, Model, matches
from .reading import ImageLike, path_of
from .segments import Floats
from .structure import PUBLISHED, WORKING_SIDE, Thresholds

Photos = Iterable[ImageLike]


def _listed(photos: Any) -> list[ImageLike]:
    if hasattr(photos, "columns"):
        photos = photos.to_numpy()
    if isinstance(photos, np.ndarray) and photos.dtype.kind in "OU" and photos.shape[1:] == (1,):
        photos = photos[:, 0]
    is_pixels = isinstance(photos, np.ndarray) and photos.dtype.kind in "biuf"
    if isinstance(photos, str | os.PathLike | Image.Image) or (
        is_pixels and (photos.ndim < 3 or (photos.ndim == 3 and photos.shape[2] <= 4))
    ):
        raise TypeError("expected a list of photos; put a single photo in a list")
    return list(photos)


def _matrix(photos: Photos, kind: str, settings: Settings, threads: int | None) -> Floats:
    listed, cores = _listed(photos), thread_count(threads)
    matrix = np.empty((len(listed), len(feature_names(kind))))

    def measure(place: int) -> Floats:
        try:
            return features_of(settings.measure(listed[place], 1), kind)
        except (TypeError, ValueError) as error:
            error.add_note(f"It is photo {place} of the list.")
            raise

    for place, row in on_threads(measure, range(len(listed)), max(1, min(cores, len(listed)))):
        matrix[place] = row
    return matrix


class StructureFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns photos into a matrix of structure features. It needs no fitting.

    Parameters
    ----------
    kind : "extended" or "paper"
        The paper's three features, or 18 that are scaled for nearest neighbours as they come.
    thresholds, working_side
        As for `analyze_structure`.
    threads : int, optional
        By default, all cores.
    """

    def __init__(
        self,
        kind: str = "extended",
        *,
        thresholds: Thresholds | None = None,
        working_side: int = WORKING_SIDE,
        threads: int | None = None,
    ) -> None:
        self.kind = kind
        self.thresholds = thresholds
        self.working_side = working_side
        self.threads = threads

    def fit(self, X: Photos, y: object = None) -> Self:
        feature_names(self.kind)
        return self

    def transform(self, X: Photos) -> Floats:
        settings = Settings(self.thresholds or PUBLISHED, self.working_side)
        return _matrix(X, self.kind, settings, self.threads)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array(feature_names(self.kind), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.two_d_array, tags.input_tags.string = False, False, True
        return tags


class StructureClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classes photos by their nearest training photos. Ten a class are enough.

    Parameters
    ----------
    n_neighbors : int
        The paper's K.
    kind, thresholds, working_side, threads
        As for `StructureFeatures`.
    """

    def __init__(
        self,
        n_neighbors: int = 1,
        *,
        kind: str = "extended",
        thresholds: Thresholds | None = None,
        working_side: int = WORKING_SIDE,
        threads: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.kind = kind
        self.thresholds = thresholds
        self.working_side = working_side
        self.threads = threads

    def fit(self, X: Photos, y: ArrayLike) -> Self:
        photos, labels = _listed(X), column_or_1d(y, warn=True)
        if len(photos) != len(labels):
            raise ValueError(f"there are {len(photos)} photos but {len(labels)} labels")
        if labels.dtype != object:
            check_classification_targets(labels)
        settings = Settings(self.thresholds or PUBLISHED, self.working_side)
        examples = _matrix(photos, self.kind, settings, self.threads)
        return self._adopt(Model(examples, labels, self.n_neighbors, self.kind, settings))

    def _adopt(self, model: Model) -> Self:
        self.model_, self.classes_ = model, model.classes
        return self

    def _model(self) -> Model:
        check_is_fitted(self)
        return self.model_

    def _features(self, photos: Photos) -> Floats:
        return _matrix(photos, self._model().kind, self._model().settings, self.threads)

    def predict(self, X: Photos) -> NDArray[Any]:
        return self._model().predict(self._features(X))

    def predict_proba(self, X: Photos) -> Floats:
        return self._model().probabilities(self._features(X))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array(feature_names(self.kind), object)

    def rank(
        self, images: Photos, label: Any, *, by: str = "centre", limit: int | None = None
    ) -> list[Match]:
        """The best matches for a class, each with its `index` in `images`, `path` and `distance`.

        `by="centre"` gives the photos that are classed so, by their distance to the class's centre.
        `by="examples"` gives all photos, by their distance to the class's nearest training photo.
        """
        model, photos = self._model(), _listed(images)
        most = None if limit is None else whole("limit", limit)
        features = self._features(photos)
        places, distances = model.ranking(features, label, by, most)
        paths = [path_of(photos[place]) for place in places]
        return matches(paths, distances, model.predict(features[places]), places)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model as JSON, for `load`, `classify` and the commands' `--model`."""
        self._model().save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        model = Model.load(path)
        return cls(model.n_neighbors, kind=model.kind, **vars(model.settings))._adopt(model)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags
