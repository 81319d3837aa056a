"""Brings an index up to date with folders and files."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from .._batch import Failure, describe, each_photo
from .._files import Listing, identity, listings
from .._text import printable
from ..features import Settings, features_of
from .store import KINDS, NUMBER, Row, Store

COMMIT_SECONDS = 1.0


@dataclass
class Report:
    """What `Index.add` did."""

    added: int = 0
    """Photos that were new or had changed."""
    unchanged: int = 0
    removed: int = 0
    errors: list[str] = field(default_factory=list)
    """A line for each photo or folder that could not be read."""


def measure(settings: Settings, path: str, threads: int) -> bytes:
    measures = settings.measure(path, threads)
    return np.concatenate([features_of(measures, kind) for kind in KINDS], dtype=NUMBER).tobytes()


def located(name: str | os.PathLike[str]) -> Path:
    """One spelling for each place, whatever the working directory."""
    path = Path(name)
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


class Update:
    def __init__(self, store: Store, on_progress: Callable[[Report], object]) -> None:
        self.store, self.on_progress = store, on_progress
        self.report = Report()
        self._rows: list[Row] = []
        self._identities: dict[str, str] = {}

    def run(self, roots: Iterable[Path], threads: int | None, scheduler: Any) -> None:
        stale = (row for root in roots for row in self._stale(root))
        work = partial(measure, self.store.settings)
        due = time.monotonic() + COMMIT_SECONDS
        try:
            with closing(each_photo(work, stale, attrgetter("path"), threads, scheduler)) as done:
                for row, outcome in done:
                    self._record(row, outcome)
                    if time.monotonic() > due:
                        self._commit()
                        due = time.monotonic() + COMMIT_SECONDS
        finally:
            self._commit()

    def _record(self, row: Row, outcome: bytes | Failure) -> None:
        if isinstance(outcome, bytes):
            self._rows.append(row._replace(features=outcome))
            self.report.added += 1
            self.on_progress(self.report)
            return
        size = None if outcome.may_pass else row.size
        self._rows.append(row._replace(size=size, error=printable(outcome.message)))
        self._fail(outcome.message)

    def _commit(self) -> None:
        rows, identities, self._rows, self._identities = self._rows, self._identities, [], {}
        if rows or identities:
            self.store.write(rows, identities)

    def _fail(self, problem: str | OSError) -> None:
        self.report.errors.append(problem if isinstance(problem, str) else describe(problem))
        self.on_progress(self.report)

    def _stale(self, root: Path) -> Iterator[Row]:
        """The photos at `root` that need reading. Those that are gone are removed on the way."""
        if not os.path.isdir(root):  # noqa: PTH112 - never raises
            yield from self._changed([root], self.store.known(str(root.parent), root.name))
            return
        recorded = self.store.folders(str(root))
        unvisited, entered, unavailable = set(recorded), set(), set()
        for listing in listings(str(root), self._fail):
            own = "{}:{}".format(*listing.identity)
            # A drive that is not mounted leaves an empty folder in its place.
            is_stand_in = listing.path == str(root) or recorded.get(listing.path, own) != own
            if listing.is_empty and is_stand_in:
                unavailable.add(Path(listing.path))
                continue
            unvisited.discard(listing.path)
            entered.add(listing.identity)
            if recorded.get(listing.path) != own:
                self._identities[listing.path] = own
            yield from self._stale_in(listing)
        self._forget(sorted(map(Path, unvisited)), recorded, entered, unavailable)

    def _stale_in(self, listing: Listing) -> Iterator[Row]:
        known = self.store.known(listing.path)
        yield from self._changed(listing.photos, known)
        # A hidden file may have been added by name, or a new one by another indexer just now.
        if gone := [name for name in known if _is_gone(Path(listing.path, name))]:
            self.report.removed += self.store.remove(listing.path, gone)
        self.on_progress(self.report)

    def _changed(
        self, photos: Iterable[Path | os.DirEntry[str]], known: dict[str, Any]
    ) -> Iterator[Row]:
        """Takes each of `photos` out of `known`."""
        for photo in photos:
            before = known.pop(photo.name, None)
            try:
                status = photo.stat()
            except OSError as error:
                self._fail(error)
                continue
            if not before or before[0] != status.st_size or before[1] != status.st_mtime_ns:
                yield Row(os.fspath(photo), status.st_size, status.st_mtime_ns, None, None)
            elif before[2] is None:
                self.report.unchanged += 1
            else:
                self._fail(before[2])

    def _forget(
        self,
        folders: list[Path],
        recorded: dict[str, str | None],
        entered: set[Any],
        unavailable: set[Path],
    ) -> None:
        """Of the folders that the walk did not reach, removes those that were deleted."""
        kept: dict[Path, None] = {}
        for folder in folders:
            nearest = next(path for path in (folder, *folder.parents) if not _is_gone(path))
            is_broken_link = nearest.is_symlink() and identity(nearest) is None
            # Some systems remove the mount point with the drive.
            identities = filter(None, (recorded.get(str(path)) for path in (folder, nearest)))
            was_mounted = len({text.partition(":")[0] for text in identities}) > 1
            if nearest in unavailable or is_broken_link or was_mounted:
                if self.store.known(str(folder)):
                    kept[folder if was_mounted else nearest] = None
            elif nearest != folder or identity(folder) in entered:
                self.report.removed += self.store.remove(str(folder))
        for folder in kept:
            self._fail(f"{folder}: empty or missing, as if a drive is away; its photos are kept")


def _is_gone(path: Path) -> bool:
    """False if that cannot be told."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
