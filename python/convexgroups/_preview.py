"""Pictures of results for notebooks."""

import io
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .reading import read_image

SIDE = 640


class Previewed:
    """A result that knows the photo it came from. It holds no pixels, so it stays small."""

    image_size: tuple[int, int] | None
    """Width and height of the upright photo, if known."""
    path: str | None
    """The photo's file, if it had one."""

    def _points(self) -> NDArray[np.float64]:
        raise NotImplementedError

    def _frame(self) -> tuple[int, int]:
        """The photo's size, or else one that holds the result."""
        width, height = self.image_size or np.ceil(self._points().max(axis=0, initial=0)) + 1
        return int(width), int(height)

    def _repr_png_(self) -> bytes:
        from .drawing import overlay

        width, height = self._frame()
        scale = min(1.0, SIDE / max(width, height))
        size = (max(1, round(scale * width)), max(1, round(scale * height)))
        try:
            ground = Image.fromarray(read_image(self.path or "")).resize(size, reducing_gap=2)
        except (OSError, ValueError):
            ground = Image.new("L", size, 40)
        buffer = io.BytesIO()
        overlay(np.atleast_3d(np.asarray(ground)), cast(Any, self), scale).save(buffer, "PNG")
        return buffer.getvalue()
