"""A searchable index of a photo collection."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np

from .._checks import whole
from ..features import Settings, feature_names, features_of
from ..model import Match, Model, ModelLike, Test, as_model, best_rows, matches, nearest_distance
from ..reading import ImageLike
from ..segments import Floats
from ..structure import WORKING_SIDE, Thresholds
from .store import NUMBER, Store
from .update import Report, Update, located

PathLike: TypeAlias = str | os.PathLike[str]

__all__ = ["Index", "Report"]


class Index:
    """The structure features of many photos, in one SQLite file.

    Parameters
    ----------
    path : path
    create : bool
        Whether to make the file if there is none.
    thresholds, working_side : optional
        As for `analyze_structure`. They are fixed when the file is made.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        create: bool = True,
        thresholds: Thresholds | None = None,
        working_side: int | None = None,
    ) -> None:
        wanted = None
        if thresholds is not None or working_side is not None:
            wanted = Settings(thresholds or Thresholds(), working_side or WORKING_SIDE)
        self._store = Store(path, wanted, create)
        self.settings = self._store.settings

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        """The number of photos that could be read."""
        return self._store.count()

    def errors(self) -> dict[str, str]:
        """The path of each photo that could not be read, with the cause."""
        return self._store.errors()

    def add(
        self,
        *photos: PathLike | Iterable[PathLike],
        threads: int | None = None,
        scheduler: Any = None,
        on_progress: Callable[[Report], object] | None = None,
    ) -> Report:
        """Read the new and changed photos in folders or files, and drop the deleted ones.

        A photo that cannot be read is recorded, and named in the report. A path that does not
        exist raises `FileNotFoundError` once the others are done, and its photos stay.

        Parameters
        ----------
        photos : paths, or lists of them
        threads : int, optional
            By default, all cores.
        scheduler : address or distributed.Client, optional
            A Dask cluster whose workers see the photos under the same paths.
        on_progress : function, optional
            Is given the report so far.
        """
        roots = _roots(photos)
        update = Update(self._store, on_progress or (lambda report: None))
        update.run(roots, threads, scheduler)
        for root in roots:
            root.stat()
        return update.report

    def remove(self, *photos: PathLike | Iterable[PathLike]) -> int:
        """Forget folders or files, which need not exist any more. Returns the number of photos."""
        count = 0
        for root in _roots(photos):
            count += sum(map(self._store.remove, self._store.folders(str(root))))
            count += self._store.remove(str(root.parent), [root.name])
        return count

    def retrieve(
        self, label: Any, *, limit: int | None = 25, model: ModelLike = None, by: str = "centre"
    ) -> list[Match]:
        """The best matches for a class, best first.

        `model` is as for `classify`, and `by` as for `StructureClassifier.rank`.
        """
        chosen = self._usable(model)
        # A wrong label is an error in an empty index too.
        chosen.distances(chosen.examples[:0], label, by)
        return self._best(
            chosen,
            lambda features: chosen.distances(features, label, by),
            chosen.admits(label, by),
            limit,
        )

    def similar(
        self, image: ImageLike, *, limit: int | None = 25, model: ModelLike = None
    ) -> list[Match]:
        """The photos whose features are nearest to those of `image`, best first.

        `model` gives the matches' labels and the kind of features.
        """
        chosen = as_model(model) if model is None else self._usable(model)
        features = features_of(self.settings.measure(image, None), chosen.kind)
        # Rounded as the stored ones are, so that a photo is at no distance from itself.
        target = features.astype(NUMBER).astype(float)
        return self._best(chosen, lambda rows: nearest_distance(rows, target[None]), None, limit)

    def _usable(self, model: ModelLike) -> Model:
        chosen = as_model(model)
        if chosen.settings != self.settings:
            raise ValueError(
                f"{self._store.path} and the model hold features made with different settings"
            )
        return chosen

    def _best(
        self,
        model: Model,
        distances_of: Callable[[Floats], Floats],
        accepts: Test | None,
        limit: int | None,
    ) -> list[Match]:
        """One pass that holds only the best so far, so memory does not follow the index."""
        most = 2**62 if limit is None else whole("limit", limit)
        parts = [
            (np.empty(0, np.int64), np.empty(0), np.empty((0, len(feature_names(model.kind)))))
        ]
        worst, held = np.inf, 0
        for ids, features in self._store.features(model.kind) if most else ():
            distances = distances_of(features)
            near = np.flatnonzero(distances < worst)
            rows = near[best_rows(features[near], distances[near], accepts, most)]
            parts.append((ids[rows], distances[rows], features[rows]))
            if (held := held + len(rows)) >= 2 * most:
                parts = [_merged(parts, most)]
                worst, held = parts[0][1][-1], most
        ids, distances, features = _merged(parts, most)
        paths = self._store.paths(ids.tolist())
        labels = (
            model.predict(features) if model.settings == self.settings else np.full(len(ids), None)
        )
        found = matches(list(map(paths.get, ids.tolist())), distances, labels)
        return [match for match in found if match.path]


def _merged(parts: list[Any], most: int) -> Any:
    ids, distances, features = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((ids, distances))[:most]
    return ids[order], distances[order], features[order]


def _roots(photos: Iterable[Any]) -> list[Path]:
    names = [n for p in photos for n in ([p] if isinstance(p, str | os.PathLike) else p)]
    if "" in names:
        raise ValueError("a path is empty")
    return list(dict.fromkeys(map(located, names)))
