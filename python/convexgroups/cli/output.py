"""The folder given with -o: each photo's results get their own name, and no input is lost."""

import io
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from PIL import Image

from .._files import identity, write_atomically
from ..reading import SUFFIXES
from .photos import Photos


def _absolute(path: str) -> Path:
    """Without `..`, which would lead out of the output folder, but with links as they are."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _folded(path: Path) -> str:
    """Equal for names that some file system takes for one."""
    return normalize("NFC", str(path)).casefold()


class Output:
    def __init__(self, folder: Path, photos: Photos) -> None:
        self.folder = folder
        named = [_absolute(name) for name in photos.names]
        folders = [path if path.is_dir() else path.parent for path in named if path.exists()]
        self.root = Path(os.path.commonpath(folders or [Path.cwd()]))
        """The results' sub-folders are those of the photos below this."""
        self._inputs = {identity(path) for path in photos.paths} - {None}

        below = {p: _absolute(p) for p in photos.paths if Path(p).exists()}
        below = {name: path.relative_to(self.root) for name, path in below.items()}
        namesakes = Counter(_folded(path.with_suffix("")) for path in below.values())
        self._stems, taken = {}, set()
        for name, path in below.items():
            stem = path.with_suffix("") if namesakes[_folded(path.with_suffix(""))] == 1 else path
            while _folded(stem) in taken:
                stem = stem.with_name(f"{stem.name}_")
            taken.add(_folded(stem))
            self._stems[name] = stem

    def path(self, photo: str, ending: str, within: str = "") -> Path:
        return self.folder / within / f"{self._stems[photo]}{ending}"

    def write(self, path: Path, data: bytes) -> None:
        if identity(path) in self._inputs:
            raise ValueError(f"{path} is an input, and is not overwritten; choose another folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)

    def write_picture(self, photo: str, kind: str, picture: Image.Image) -> Path:
        ending, data = encoded(photo, kind, picture)
        self.write(path := self.path(photo, ending), data)
        return path


def encoded(photo: str, kind: str, picture: Image.Image) -> tuple[str, bytes]:
    """A file's ending and content: JPEG if the photo was one, since a large PNG takes seconds."""
    buffer = io.BytesIO()
    if photo.lower().endswith((".jpg", ".jpeg", ".heic")) and picture.mode != "RGBA":
        picture.save(buffer, "JPEG", quality=95, subsampling=0)
        return f".{kind}.jpg", buffer.getvalue()
    picture.save(buffer, "PNG", compress_level=1)
    return f".{kind}.png", buffer.getvalue()


def refuse_inputs(target: Path, inputs: Iterable[str | Path | None]) -> None:
    """For an output that the user names. A photo is refused too, as a slip of the hand."""
    own = identity(target)
    if own and (target.suffix.lower() in SUFFIXES or any(p and identity(p) == own for p in inputs)):
        raise ValueError(f"{target} is an input or a photo, and is not overwritten")
