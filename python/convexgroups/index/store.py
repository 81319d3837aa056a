"""The index's file: an SQLite database of folders and photos.

Paths are stored as bytes, because a file's name need not be valid text. Each write is one short
transaction under a rollback journal, so the index is one file and survives a crash at any moment.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..features import NAMES, Settings

APPLICATION_ID = int.from_bytes(b"CVXG")
VERSION = 1
SCHEMA = (
    "CREATE TABLE settings (features TEXT NOT NULL)",
    "CREATE TABLE folders (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, identity TEXT)",
    """CREATE TABLE photos (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        folder INTEGER NOT NULL REFERENCES folders,
        name BLOB NOT NULL,
        size INTEGER,
        modified INTEGER,
        features BLOB,
        error TEXT,
        UNIQUE (folder, name)
    )""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)
KINDS = ("paper", "extended")
"""A row's features are these, one after the other."""
NUMBER = np.dtype("<f4")
WIDTH = sum(len(NAMES[kind]) for kind in KINDS)
WAIT_SECONDS = 600
"""For other processes to finish a transaction."""
BLOCK_ROWS = 16384


class Row(NamedTuple):
    path: str
    size: int | None
    """None for a photo that is to be read again."""
    modified: int | None
    """In nanoseconds."""
    features: bytes | None
    error: str | None


class Store:
    def __init__(
        self, path: str | os.PathLike[str], settings: Settings | None, create: bool
    ) -> None:
        self.path = os.fspath(path)
        if not create:
            Path(path).stat()
        with self._errors():
            self._db = sqlite3.connect(
                f"{Path(path).absolute().as_uri()}?mode={'rwc' if create else 'rw'}",
                timeout=WAIT_SECONDS,
                isolation_level=None,
                uri=True,
            )
        try:
            self.settings = self._open(settings, create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise OSError(f"{self.path}: {error}") from None
        except sqlite3.Error as error:
            is_foreign = getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_NOTADB
            cause = "not a convexgroups index" if is_foreign else error
            raise ValueError(f"{self.path}: {cause}") from None

    @contextmanager
    def _transaction(self, mode: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        with self._errors(), self._db:
            self._db.execute(f"BEGIN {mode}")
            yield self._db

    def _is_blank(self) -> bool:
        query = (
            "SELECT (SELECT count(*) FROM sqlite_master), *"
            " FROM pragma_application_id, pragma_user_version"
        )
        with self._errors():
            return not any(self._db.execute(query).fetchone())

    def _open(self, wanted: Settings | None, create: bool) -> Settings:
        # SQLite takes a file of one byte for an empty database.
        if self._is_blank() and Path(self.path).stat().st_size != 1:
            if not create:
                # Its first indexer has only just begun, or was killed then.
                self._db.close()
                self._db = sqlite3.connect(":memory:", isolation_level=None)
            with self._transaction() as db:
                if self._is_blank():
                    for statement in SCHEMA:
                        db.execute(statement)
                    text = json.dumps((wanted or Settings()).document(), default=np.generic.item)
                    db.execute("INSERT INTO settings VALUES (?)", [text])
        with self._transaction("DEFERRED") as db:
            if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
                raise ValueError(f"{self.path}: not a convexgroups index")
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) != VERSION:
                raise ValueError(
                    f"{self.path}: its format version is {version}, and this release reads"
                    f" {VERSION}; upgrade convexgroups"
                )
            text = db.execute("SELECT max(features) FROM settings").fetchone()[0]
        try:
            stored = Settings.from_document(json.loads(text))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{self.path}: unusable feature settings: {error}") from None
        if wanted not in (None, stored):
            raise ValueError(f"{self.path} holds features made with other settings: {stored}")
        return stored

    def count(self) -> int:
        with self._errors():
            return int(self._db.execute("SELECT count(features) FROM photos").fetchone()[0])

    def errors(self) -> dict[str, str]:
        with self._errors():
            rows = self._db.execute(
                "SELECT path, name, error FROM photos JOIN folders ON folders.id = folder"
                " WHERE error IS NOT NULL ORDER BY path, name"
            )
            return {_joined(folder, name): error for folder, name, error in rows}

    def known(
        self, folder: str, name: str | None = None
    ) -> dict[str, tuple[int | None, int | None, str | None]]:
        """The size, time and error of each photo in a folder, or of the one with `name`."""
        query = (
            "SELECT name, size, modified, error FROM photos"
            " WHERE folder = (SELECT id FROM folders WHERE path = ?)"
        )
        given = [os.fsencode(text) for text in (folder, name) if text is not None]
        with self._errors():
            rows = self._db.execute(query + " AND name = ?" * (name is not None), given)
            return {os.fsdecode(row[0]): row[1:] for row in rows}

    def folders(self, root: str) -> dict[str, str | None]:
        """The identity of `root` and of each folder below it."""
        below = os.fsencode(os.path.join(root, ""))  # noqa: PTH118 - keeps the last separator
        with self._errors():
            rows = self._db.execute(
                "SELECT path, identity FROM folders WHERE path = ? OR path >= ? AND path < ?",
                (os.fsencode(root), below, below[:-1] + bytes([below[-1] + 1])),
            )
            return {os.fsdecode(path): identity for path, identity in rows}

    def write(self, rows: list[Row], identities: dict[str, str]) -> None:
        places = [os.path.split(os.fsencode(row.path)) for row in rows]
        with self._transaction() as db:
            db.executemany(
                "INSERT INTO folders (path, identity) VALUES (?, ?)"
                " ON CONFLICT (path) DO UPDATE SET identity = excluded.identity",
                [(os.fsencode(path), identity) for path, identity in identities.items()],
            )
            folders = [[folder] for folder in dict(places)]
            db.executemany("INSERT OR IGNORE INTO folders (path) VALUES (?)", folders)
            db.executemany(
                "INSERT INTO photos (folder, name, size, modified, features, error)"
                " VALUES ((SELECT id FROM folders WHERE path = ?), ?, ?, ?, ?, ?)"
                " ON CONFLICT (folder, name) DO UPDATE SET (size, modified, features, error) ="
                " (excluded.size, excluded.modified, excluded.features, excluded.error)",
                [(*place, *row[1:]) for place, row in zip(places, rows, strict=True)],
            )

    def remove(self, folder: str, names: Iterable[str] | None = None) -> int:
        """Forgets some photos of a folder, or the folder with all of them."""
        query = "DELETE FROM photos WHERE folder = (SELECT id FROM folders WHERE path = ?)"
        path = os.fsencode(folder)
        with self._transaction() as db:
            if names is not None:
                given = [(path, os.fsencode(name)) for name in names]
                return db.executemany(f"{query} AND name = ?", given).rowcount
            count = db.execute(query, [path]).rowcount
            db.execute("DELETE FROM folders WHERE path = ?", [path])
            return count

    def features(self, kind: str) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
        """All rows' ids and features, in blocks. Writers may take their turn between two."""
        first = sum(len(NAMES[other]) for other in KINDS[: KINDS.index(kind)])
        query = (
            "SELECT id, features FROM photos"
            " WHERE id > ? AND length(features) = ? ORDER BY id LIMIT ?"
        )
        last = 0
        while True:
            with self._errors():
                rows = self._db.execute(
                    query, (last, WIDTH * NUMBER.itemsize, BLOCK_ROWS)
                ).fetchall()
            if not rows:
                return
            table = np.frombuffer(b"".join([row[1] for row in rows]), NUMBER).reshape(-1, WIDTH)
            last = rows[-1][0]
            ids = np.array([row[0] for row in rows], np.int64)
            yield ids, table[:, first : first + len(NAMES[kind])].astype(float)

    def paths(self, ids: list[int]) -> dict[int, str]:
        """Of those that are still there."""
        with self._errors():
            rows = self._db.execute(
                "SELECT photos.id, path, name FROM photos JOIN folders ON folders.id = folder"
                " WHERE photos.id IN (SELECT value FROM json_each(?))",
                [json.dumps(ids)],
            )
            return {own: _joined(folder, name) for own, folder, name in rows}


def _joined(folder: bytes, name: bytes) -> str:
    return os.fsdecode(os.path.join(folder, name))  # noqa: PTH118 - Path takes no bytes
