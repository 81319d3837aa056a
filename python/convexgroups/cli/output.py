"""The folder given with -o: each photo's results get their own name, and no input is lost."""

import io
import os
from collections import Counter
from pathlib import Path
from unicodedata import normalize

from PIL import Image

from .._files import write_atomically
from .photos import Photos


def _absolute(path: str) -> Path:
    """Without `..`, which would lead out of the output folder, but with links as they are."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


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
        self._inputs = {_identity(Path(path)) for path in photos.paths} - {None}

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
        if _identity(path) in self._inputs:
            raise ValueError(f"{path} is an input, and is not overwritten; choose another folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)

    def write_picture(self, photo: str, kind: str, picture: Image.Image) -> Path:
        """As JPEG if the photo was one, since PNG takes seconds on a large photo."""
        buffer = io.BytesIO()
        is_jpeg = photo.lower().endswith((".jpg", ".jpeg", ".heic")) and picture.mode != "RGBA"
        if is_jpeg:
            picture.save(buffer, "JPEG", quality=95, subsampling=0)
        else:
            picture.save(buffer, "PNG", compress_level=1)
        path = self.path(photo, f".{kind}.{'jpg' if is_jpeg else 'png'}")
        self.write(path, buffer.getvalue())
        return path
