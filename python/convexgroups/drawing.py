"""Overlays of results on their photo."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ._arrays import Pixels
from ._checks import whole
from .groups import Group, Groups
from .reading import ImageLike, load
from .segments import Floats, as_table
from .structure import KEY_LAYERS, Structure

Colour = tuple[int, int, int]

PALETTE: list[Colour] = [
    (0, 255, 110),
    (255, 60, 200),
    (0, 210, 255),
    (255, 220, 0),
    (255, 110, 30),
    (170, 130, 255),
]
LAYER_COLOURS: dict[str, Colour] = {
    "lines": (255, 255, 255),
    "significant_groups": PALETTE[2],
    "l_junctions": PALETTE[3],
    "u_junctions": PALETTE[4],
    "polygons": PALETTE[1],
    "parallel_lines": (60, 90, 255),
    "parallel_groups": PALETTE[5],
    "spanning_tree": (255, 40, 40),
    "coterminations": (170, 200, 0),
    "segments": PALETTE[0],
}
FRACTION_BITS = 4


def draw(
    image: ImageLike,
    found: Group | Sequence[Group] | Structure | ArrayLike,
    *,
    layers: str | Sequence[str] = KEY_LAYERS,
    width: int | None = None,
) -> Image.Image:
    """A new RGB picture of the photo with groups, segments or structure drawn on it.

    Parameters
    ----------
    image : path, PIL image or array
        An array is taken to be RGB.
    found : Groups, Group, Structure, Segments, or array of segments
    layers : names
        Of a structure, bottom first: segments, lines, parallel_lines, parallel_groups,
        significant_groups, spanning_tree, coterminations, l_junctions, u_junctions, polygons.
    width : int, optional
        Of the lines, in pixels. By default it grows with the photo.
    """
    return overlay(load(image), found, 1.0, width, [layers] if isinstance(layers, str) else layers)


def overlay(
    pixels: Pixels,
    found: Any,
    scale: float,
    width: int | None = None,
    layers: Sequence[str] = KEY_LAYERS,
) -> Image.Image:
    """`scale` is the size of `pixels` over that of the photo."""
    canvas = _Canvas(pixels, scale, width)
    if isinstance(found, Group):
        found = [found]
    if isinstance(found, Groups) or (
        isinstance(found, list) and found and isinstance(found[0], Group)
    ):
        outlines = [group.vertices for group in found]
        canvas.polygons(outlines, (0, 0, 0), extra_width=2)
        # The best is drawn last, on top.
        for rank in reversed(range(len(outlines))):
            canvas.polygons([outlines[rank]], PALETTE[rank % len(PALETTE)], extra_width=1)
    elif isinstance(found, Structure):
        for name in layers:
            canvas.segments(found.layer(name), LAYER_COLOURS[name])
    else:
        canvas.segments(as_table(found)[:, :4], PALETTE[0])
    return Image.fromarray(canvas.pixels)


class _Canvas:
    def __init__(self, pixels: Pixels, scale: float, width: int | None) -> None:
        self.pixels = np.repeat(pixels, 3, axis=2) if pixels.shape[2] == 1 else pixels.copy()
        self.scale = scale
        usual = math.ceil(max(pixels.shape) / 1200)
        self.width = usual if width is None else whole("width", width, 1, 1000)

    def _fixed(self, points: Floats) -> NDArray[np.int32]:
        scaled = ((points + 0.5) * self.scale - 0.5) * 2**FRACTION_BITS
        return np.asarray(np.rint(scaled), np.int32)

    def _stroke(self, paths: Any, closed: bool, colour: Colour, width: int) -> None:
        import cv2

        cv2.polylines(self.pixels, paths, closed, colour, width, cv2.LINE_AA, FRACTION_BITS)

    def segments(self, rows: Floats, colour: Colour) -> None:
        self._stroke(self._fixed(rows).reshape(-1, 2, 2), False, colour, self.width)

    def polygons(self, outlines: Sequence[Floats], colour: Colour, extra_width: int = 0) -> None:
        self._stroke([self._fixed(o) for o in outlines], True, colour, self.width + extra_width)
