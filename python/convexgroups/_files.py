"""Finding photos in folders, and writing files safely."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .reading import SUFFIXES


def is_photo_name(name: str) -> bool:
    return name[name.rfind(".") :].lower() in SUFFIXES


def photo_entries(folder: str, on_error: Callable[[OSError], None]) -> Iterator[os.DirEntry[str]]:
    """The photos below a folder, in order of name, without hidden files and folders.

    Links are followed, but no folder is entered twice.
    """
    pending, entered = [folder], set()
    linked: list[str] = []
    # Real folders go first, so that a photo is named by its own path, not by a link to it.
    while pending or linked:
        current = (pending or linked).pop()
        try:
            status = Path(current).stat()
            if (status.st_dev, status.st_ino) in entered and status.st_ino:
                continue
            entered.add((status.st_dev, status.st_ino))
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            on_error(error)
            continue
        folders = []
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            elif entry.is_symlink() and os.path.isdir(entry.path):  # noqa: PTH112 - never raises
                linked.append(entry.path)
            elif is_photo_name(entry.name):
                yield entry
        pending.extend(reversed(folders))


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
