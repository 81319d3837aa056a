"""Finding photos in folders, and writing files safely."""

import json
import os
from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from .reading import SUFFIXES

SYSTEM_FOLDERS = frozenset(
    ("$RECYCLE.BIN", "System Volume Information", "lost+found", "@eaDir", "__MACOSX")
)
"""Hidden in all but name."""


class Listing(NamedTuple):
    """What one folder holds."""

    path: str
    identity: tuple[int, int]
    """Device and inode."""
    photos: list[os.DirEntry[str]]
    """In order of name."""
    is_empty: bool


def listings(root: str, on_error: Callable[[OSError], None]) -> Iterator[Listing]:
    """A folder and those below it, without hidden files and folders.

    Links are followed, but no folder is entered twice, and none that holds the root.
    """
    pending = [root]
    linked: list[str] = []
    entered = {identity(parent) for parent in Path(root).resolve().parents}
    # Real folders go first, so that a photo is named by its own path, not by a link to it.
    while pending or linked:
        current = (pending or linked).pop()
        try:
            status = Path(current).stat()
            if (own := (status.st_dev, status.st_ino)) in entered and status.st_ino:
                continue
            entered.add(own)
            with os.scandir(current) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            on_error(error)
            continue
        folders, photos = [], []
        for entry in entries:
            name = entry.name
            if name[0] == "." or name in SYSTEM_FOLDERS:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            elif entry.is_symlink() and os.path.isdir(entry.path):  # noqa: PTH112 - never raises
                linked.append(entry.path)
            elif name[name.rfind(".") :].lower() in SUFFIXES:
                photos.append(entry)
        pending.extend(reversed(folders))
        yield Listing(current, own, photos, not entries)


def identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    """Equal for two names of one file; None if there is none."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    target = Path(path)
    temporary = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        temporary.write_bytes(data)
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def read_document(path: str | os.PathLike[str], kind: str, version: int) -> dict[str, Any]:
    """A JSON file of ours with the format `kind`, from this release or an earlier one."""
    try:
        document = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: not a {kind} file: {error}") from None
    if not isinstance(document, dict) or document.get("format") != kind:
        raise ValueError(f"{path}: not a {kind} file")
    if document.get("version") != version:
        raise ValueError(
            f"{path}: its format version is {document.get('version')}, and this release reads"
            f" {version}; upgrade convexgroups"
        )
    return document
