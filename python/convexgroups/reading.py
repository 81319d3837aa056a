"""The one way in for pictures: files, PIL images and arrays become upright 8-bit pixels."""

import errno
import math
import os
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from . import _checks
from ._arrays import Pixels, strips, to_pixels
from ._jpeg import SIDEWAYS, decode_padded

ImageLike: TypeAlias = str | os.PathLike[str] | Image.Image | NDArray[Any]

HEIC_SUFFIXES = (".heic", ".heif", ".hif")
HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc")
SUFFIXES = frozenset(
    (
        *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".avif"),
        *(".gif", ".bmp", ".jp2", ".pbm", ".pgm", ".ppm", *HEIC_SUFFIXES),
    )
)
"""What counts as a photo in a folder. A file that is named outright is judged by its content."""


class MissingDecoder(OSError):
    """The file may be sound, but what reads it is not installed."""


def read_image(
    image: ImageLike,
    *,
    value_range: tuple[float, float] | None = None,
    channel_axis: int | None = None,
) -> NDArray[np.uint8]:
    """The picture as every function of this library sees it.

    Parameters
    ----------
    image : path, PIL image or array
    value_range : (black, white), optional
        For an array whose range cannot be told from its type and values.
    channel_axis : int, optional
        For an array whose channels are not last.

    Returns
    -------
    (height, width) or (height, width, 3) array of uint8
        Upright, with transparency laid over a contrasting ground.
    """
    if value_range is None and channel_axis is None:
        pixels = load(image)
    else:
        pixels = to_pixels(
            np.asarray(load(image) if path_of(image) else image), value_range, channel_axis
        )
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels


def path_of(image: object) -> str | None:
    return os.fspath(image) if isinstance(image, str | os.PathLike) else None


def load_for_core(image: ImageLike, least_area: float = math.inf) -> tuple[Pixels, tuple[int, int]]:
    """The pixels and the photo's full size.

    Those of a JPEG file may be as few as `least_area`, may have an unused fourth byte, and
    may last only until the thread's next call.
    """
    if (path := path_of(image)) is not None:
        return _from_file(path, least_area, padded=True)
    return _with_size(load(image))


def _with_size(pixels: Pixels) -> tuple[Pixels, tuple[int, int]]:
    return pixels, (pixels.shape[1], pixels.shape[0])


def load(image: ImageLike) -> Pixels:
    if isinstance(image, np.ndarray):
        return to_pixels(np.asarray(image))
    if isinstance(image, Image.Image):
        _checks.image_size(*image.size)
        image.load()
        is_turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        return _from_pillow(ImageOps.exif_transpose(image) if is_turned else image)
    if (path := path_of(image)) is not None:
        return _from_file(path, math.inf, padded=False)[0]
    if image is None:
        raise TypeError("the image is None, which cv2.imread returns for a file it cannot read")
    if hasattr(image, "__array__") or isinstance(image, list):
        return to_pixels(np.asarray(image))
    raise TypeError(f"an image must be a path, a PIL image or an array, not {type(image).__name__}")


def _from_file(path: str, least_area: float, padded: bool) -> tuple[Pixels, tuple[int, int]]:
    if Path(path).is_fifo():
        raise OSError(f"{path}: is a pipe, not a file")
    with Path(path).open("rb") as file:
        try:
            if file.read(12)[4:] in HEIC_BRANDS or path.lower().endswith(HEIC_SUFFIXES):
                _enable_heic()
            image = Image.open(file)
            _checks.image_size(*image.size)
            if _has_deep_colour(image):
                return _with_size(_deep_colour(path, image))
            if image.format in ("JPEG", "MPO"):
                return _from_jpeg(image, least_area, padded)
            ImageOps.exif_transpose(image, in_place=True)
            return _with_size(_from_pillow(image))
        except Image.DecompressionBombError as error:
            raise ValueError(
                f"{path}: more pixels than the limit, PIL.Image.MAX_IMAGE_PIXELS, allows: {error}"
            ) from None
        except UnidentifiedImageError:
            file.seek(4)
            if file.read(6) in (b"ftyphe", b"ftypmi") and "HEIF" not in Image.OPEN:
                hint = "HEIC needs: pip install 'convexgroups[heic]'"
                raise MissingDecoder(f"{path}: {hint}") from None
            raise OSError(f"{path}: not an image") from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        except MemoryError:
            raise
        except Exception as error:  # Decoders raise all kinds for a damaged file.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise OSError(error.errno, error.strerror, path) from error
            raise OSError(f"{path}: damaged or unsupported image: {error}") from error


def _from_jpeg(
    image: Image.Image, least_area: float, padded: bool
) -> tuple[Pixels, tuple[int, int]]:
    width, height = image.size
    share = min(1, math.sqrt(least_area / (width * height)))
    image.draft(None, (math.ceil(share * width), math.ceil(share * height)))
    is_sideways = image.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS
    size = (height, width) if is_sideways else (width, height)
    if padded and image.mode == "RGB":
        return decode_padded(image), size
    ImageOps.exif_transpose(image, in_place=True)
    return _from_pillow(image), size


def _enable_heic() -> None:
    try:
        from pillow_heif import register_heif_opener
    except ImportError:
        return
    register_heif_opener()


def _has_deep_colour(image: Image.Image) -> bool:
    """Whether Pillow would keep only the high byte of each sample."""
    if image.mode not in ("RGB", "RGBA") or image.format not in ("PNG", "TIFF"):
        return False
    return any(";16" in str(tile.args) for tile in getattr(image, "tile", ()))


def _deep_colour(path: str, image: Image.Image) -> Pixels:
    import cv2

    image.load()  # Reports damage, which OpenCV would not name, and reads a trailing EXIF block.
    array = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if array is None:
        raise OSError("its 16-bit colour cannot be decoded")
    upright = Image.fromarray(np.ascontiguousarray(to_pixels(array)[..., ::-1]))
    # Both libraries turn a TIFF themselves, and Pillow then clears its tag.
    upright.getexif()[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    return _from_pillow(ImageOps.exif_transpose(upright))


def _from_pillow(image: Image.Image) -> Pixels:
    if 0 in image.size or image.mode in ("I", "F") or image.mode.startswith("I;"):
        return to_pixels(np.asarray(image))
    is_grey = image.mode in ("1", "L")
    mode = "RGBA" if image.has_transparency_data else "L" if is_grey else "RGB"
    # In strips, because converting the whole would hold three copies at once.
    array = np.empty((image.height, image.width, len(mode)), np.uint8)
    for rows in strips(image.height, image.width):
        strip = image.crop((0, rows.start, image.width, rows.stop))
        data = (strip if strip.mode == mode else strip.convert(mode)).tobytes()
        array[rows] = np.frombuffer(data, np.uint8).reshape(-1, *array.shape[1:])
    return to_pixels(array)
