"""Colour JPEGs decoded straight into an array. Copying them out of Pillow costs half as much
again as decoding, and twice the memory."""

import threading

import numpy as np
from PIL import ExifTags, Image

from ._arrays import Pixels, is_ordinary, to_pixels

ORIENTATIONS = {2: (1, -1), 3: (-1, -1), 4: (-1, 1), 5: (1, 1), 6: (-1, 1), 7: (-1, -1), 8: (1, -1)}
"""For each EXIF orientation, which way the stored rows and columns run."""
SIDEWAYS = (5, 6, 7, 8)
"""Those whose rows then become columns."""
STRIP_COLUMNS = 128

_spare: threading.local | None = None


def reuse_memory() -> None:
    """From now on, a thread's next photo overwrites its last. Fresh memory adds a fifth to the
    time of decoding, but only a command, which soon ends, may hold on to so much."""
    global _spare
    _spare = threading.local()


def _room(height: int, width: int) -> Pixels:
    size, kept = height * width * 4, vars(_spare) if _spare else {}
    if len(kept.get("memory", ())) < size:
        kept["memory"] = np.zeros(size, np.uint8)
    return np.reshape(kept["memory"][:size], (height, width, 4))


def decode_padded(image: Image.Image) -> Pixels:
    """The upright pixels of an RGB file that is not yet loaded, perhaps with a fourth byte each."""
    array = _room(image.height, image.width)
    image.im = storage = Image.frombuffer("RGBX", image.size, array, "raw", "RGBX", 0, 1).im
    image.load()
    if image.im is not storage:  # Pillow does not promise to use what it is given.
        array[..., :3] = np.asarray(image)
    if (orientation := image.getexif().get(ExifTags.Base.Orientation)) in ORIENTATIONS:
        array = _upright(array, orientation)
    return array if is_ordinary(array[..., :3]) else to_pixels(array[..., :3])


def _upright(array: Pixels, orientation: int) -> Pixels:
    rows, columns = ORIENTATIONS[orientation]
    view = array.view(np.uint32)[::rows, ::columns]
    view = view.swapaxes(0, 1) if orientation in SIDEWAYS else view
    upright = np.empty(view.shape, np.uint32)
    # In strips, so that turning stays within the cache.
    step = STRIP_COLUMNS if orientation in SIDEWAYS else view.shape[1]
    for left in range(0, view.shape[1], step):
        upright[:, left : left + step] = view[:, left : left + step]
    return upright.view(np.uint8)
