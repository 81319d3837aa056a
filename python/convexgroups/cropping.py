"""Cuts a shape out of its photo."""

import math

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from . import _checks, _core
from ._arrays import Pixels
from .groups import Group
from .reading import ImageLike, load
from .segments import Floats

FOCAL_LENGTHS = (0.6, 3.0)
"""The range of ordinary lenses, in diagonals of the photo."""


def crop(
    image: ImageLike, group: Group | ArrayLike, *, aspect: float | None = None, margin: float = 0
) -> Image.Image:
    """A shape at full resolution. A quadrilateral comes out flat and upright.

    Any other shape comes out in its box, transparent outside its outline.

    Parameters
    ----------
    image : path, PIL image or array
    group : Group, or its vertices
    aspect : float, optional
        A quadrilateral's width over its height. By default it is worked out from the perspective.
    margin : float
        Pixels to add on every side. A negative margin trims.
    """
    margin = _checks.number("margin", margin, -1e6, 1e6)
    if aspect is not None:
        _checks.number("aspect", aspect, 1e-3, 1e3)
    points = np.ascontiguousarray(group, np.float64)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(f"crop takes one group, or vertices of shape (k, 2), not {points.shape}")
    vertices, pixels = _core.convex_hull(points), load(image)
    if len(vertices) == 4:
        return _rectified(pixels, vertices, aspect, round(margin))
    return _masked(pixels, vertices, margin)


def _rectified(pixels: Pixels, corners: Floats, aspect: float | None, margin: int) -> Image.Image:
    import cv2

    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    from_square = np.asarray(cv2.getPerspectiveTransform(square, corners.astype(np.float32)), float)
    top, right, bottom, left = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)
    aspect = aspect or _true_aspect(from_square, pixels.shape[1], pixels.shape[0])
    # No side is reduced, so no detail is lost.
    height = max(left, right, top / aspect, bottom / aspect)
    width, height = max(1, round(height * aspect)), max(1, round(height))
    size = _checked_size(width + 2 * margin, height + 2 * margin)
    shift = 0.5 - margin
    to_square = np.array([[1, 0, shift], [0, 1, shift], [0, 0, 1]]) / [[width], [height], [1]]
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    try:
        flat = cv2.warpPerspective(
            pixels, from_square @ to_square, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
    except cv2.error as error:
        raise ValueError(f"a picture of shape {pixels.shape} cannot be rectified") from error
    return Image.fromarray(flat)


def _true_aspect(from_square: Floats, width: int, height: int) -> float:
    """The aspect of the rectangle that a camera aimed at the photo's middle would see so."""
    depths = from_square[2, :2]
    across, down = (from_square[:2, :2] - np.outer([width / 2, height / 2], depths)).T
    # The focal length is the one that makes the two sides perpendicular.
    least, most = (np.array(FOCAL_LENGTHS) * math.hypot(width, height)) ** 2
    product = depths.prod()
    squared = -(across @ down) / product if product else -1
    squared = min(max(squared, least), most) if squared > 0 else least * 2
    return math.sqrt(
        (across @ across + squared * depths[0] ** 2) / (down @ down + squared * depths[1] ** 2)
    )


def _masked(pixels: Pixels, vertices: Floats, margin: float) -> Image.Image:
    import cv2

    limits = np.array(pixels.shape[1::-1])
    left, top = np.clip(np.ceil(vertices.min(axis=0) - margin), 0, limits).astype(int)
    right, bottom = np.clip(np.floor(vertices.max(axis=0) + margin) + 1, 0, limits).astype(int)
    width, height = _checked_size(right - left, bottom - top)
    trim = max(0, math.ceil(-margin) + 1)
    outline, firsts = vertices - (left - trim, top - trim), np.array([0, len(vertices)], np.int64)
    inside = _core.label_image(outline, firsts, width + 2 * trim, height + 2 * trim) > 0
    if margin:
        source = (inside if margin < 0 else ~inside).astype(np.uint8)
        far = cv2.distanceTransform(source, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) > abs(margin)
        inside = far if margin < 0 else ~far
    inside = inside[trim : trim + height, trim : trim + width, None]
    # Blank, not only transparent, so that what was cut away cannot be brought back.
    colour = np.broadcast_to(pixels[top:bottom, left:right], (height, width, 3)) * inside
    return Image.fromarray(np.dstack([colour, inside * np.uint8(255)]))


def _checked_size(width: int, height: int) -> tuple[int, int]:
    if width < 1 or height < 1:
        raise ValueError("nothing is left: the shape is outside the photo, or the margin trims all")
    _checks.image_size(width, height)
    return int(width), int(height)
