"""Turns any array that holds a picture into 8-bit grey or colour."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _checks

Pixels = NDArray[np.uint8]
"""Contiguous, of height by width by 1 or 3."""

STRIP_PIXELS = 1 << 17
OVERSHOOT = 0.25
"""Filters ring past 0..1 or 0..255 by up to this share of the range."""


def to_pixels(
    array: NDArray[Any],
    value_range: tuple[float, float] | None = None,
    channel_axis: int | None = None,
) -> Pixels:
    if array.dtype.kind not in "biuf":
        raise TypeError(f"an image must hold integers, floats or booleans, not {array.dtype}")
    array = _channels_last(array, channel_axis)
    _checks.image_size(array.shape[1], array.shape[0])
    if array.shape[2] in (1, 3):
        return _to_bytes(array, value_range)
    colour, alpha = _to_bytes(array[..., :-1], value_range), _to_bytes(array[..., -1:], None)
    return colour if alpha.min() == alpha.max() else _flattened(colour, alpha)


def strips(height: int, width: int) -> list[slice]:
    """Runs of rows small enough that their temporary copies stay in the cache."""
    rows = max(1, STRIP_PIXELS // width)
    return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]


def _channels_last(array: NDArray[Any], channel_axis: int | None) -> NDArray[Any]:
    shape = array.shape
    if array.size == 0:
        raise ValueError(f"the image is empty: its shape is {shape}")
    if array.ndim == 2:
        return array[..., None]
    if array.ndim == 3:
        if channel_axis is not None:
            array = np.moveaxis(array, _checks.whole("channel_axis", channel_axis, -3, 2), -1)
        elif shape[2] > 4 and shape[0] in (1, 3, 4) and shape[1] > 4:
            array = np.moveaxis(array, 0, -1)
        if array.shape[2] <= 4:
            return array
    raise ValueError(
        f"an image's shape must be (height, width) or (height, width, 1 to 4 channels), not {shape}"
    )


def _by_strips(shape: tuple[int, ...], compute: Callable[[slice], NDArray[Any]]) -> Pixels:
    pixels = np.empty(shape, np.uint8)
    for rows in strips(*shape[:2]):
        pixels[rows] = compute(rows)
    return pixels


def is_ordinary(array: NDArray[Any]) -> bool:
    """Whether a glance at a few pixels shows bytes that need no scaling."""
    return bool(array.dtype == np.uint8 and (array.item(-1) > 1 or array[::37, ::41].max() > 1))


def _to_bytes(array: NDArray[Any], value_range: tuple[float, float] | None) -> Pixels:
    if value_range is None and is_ordinary(array):
        return np.ascontiguousarray(array)
    least, most = float(array.min()), float(array.max())
    if not np.isfinite([least, most]).all():
        raise ValueError("the image holds NaN or infinity")
    if value_range is None:
        find_range = _float_range if array.dtype.kind == "f" else _integer_range
        low, high = find_range(array, least, most)
    else:
        low = _checks.number("value_range[0]", value_range[0], -np.inf)
        high = _checks.number("value_range[1]", value_range[1], low, above=True)
    work = np.float32 if max(-low, high) < 2**20 and high - low > 0.5 else np.float64
    scale = 127.5 / (high / 2 - low / 2)

    def scaled(rows: slice) -> NDArray[Any]:
        values: NDArray[Any] = array[rows].astype(work)
        return np.asarray((values * scale + (0.5 - low * scale)).clip(0, 255))

    return _by_strips(array.shape, scaled)


def _float_range(_array: NDArray[Any], least: float, most: float) -> tuple[float, float]:
    if least >= -OVERSHOOT and most <= 1 + OVERSHOOT:
        return 0, 1
    # Below 16 it would be all black as 0..255, so it is a measurement, such as depth.
    if least >= -255 * OVERSHOOT and 16 <= most <= 255 * (1 + OVERSHOOT):
        return 0, 255
    return (least, most) if most - least > 1e-9 * abs(most) else (least - abs(least), most)


def _integer_range(array: NDArray[Any], least: float, most: float) -> tuple[float, float]:
    """The fewest usual bits that hold the values. Stretching would make a blank wall loud."""
    low = min(least, 0)
    if most - low > 255 and low == 0:
        if most <= 65535 and not (array[::7, ::5] % np.uint32(257)).any() and array[::7, ::5].any():
            return 0, 65535
        if array.shape[1] > 1:
            # A sensor's single hot pixels must not darken everything else.
            pairs = (np.minimum(array[r, 1:], array[r, :-1]) for r in strips(*array.shape[:2]))
            most = max(2.0, *(float(pair.max()) for pair in pairs))
    bits = next(bits for bits in (1, *range(8, 68, 2)) if most - low < 2**bits)
    return low, low + 2**bits - 1


def _flattened(colour: Pixels, alpha: Pixels) -> Pixels:
    """Laid over white, black or grey: whichever least resembles what is visible."""
    step = max(1, round((alpha.size / 250_000) ** 0.5))
    brightness, visible = colour[::step, ::step].mean(axis=2), alpha[::step, ::step, 0]
    ground = min((255, 0, 128), key=lambda g: int(visible[np.abs(brightness - g) < 56].sum()))

    def blended(rows: slice) -> NDArray[Any]:
        share = alpha[rows].astype(np.uint16)
        return np.asarray((colour[rows] * share + ground * (255 - share) + 127) // 255)

    return _by_strips(colour.shape, blended)
