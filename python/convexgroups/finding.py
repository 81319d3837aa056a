"""The convex shapes in a photo."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from . import _core
from ._arrays import Pixels
from ._checks import number, thread_count, whole
from .groups import Groups
from .reading import ImageLike, load, load_for_core, path_of

DEFAULT_MIN_SCORE = 0.5
WEIGHTS_FILE = Path(__file__).parent / "fitted" / "ranking.json"


def find_groups(
    image: ImageLike,
    *,
    sides: int | None = None,
    min_score: float = DEFAULT_MIN_SCORE,
    min_area: float | None = None,
    max_area: float | None = None,
    limit: int | None = None,
    mask: ImageLike | None = None,
    border: bool = True,
    outermost: bool = False,
    threads: int | None = None,
) -> Groups:
    """The convex shapes in a photo, best first.

    Parameters
    ----------
    image : path, PIL image or array
    sides : int, optional
        Only polygons with this many sides. Their corners lie where the sides meet, even if a
        corner is rounded or hidden.
    min_score : float
        From 0, which gives every distinct candidate, to 1.
    min_area, max_area : float, optional
        In pixels of the photo. A small `min_area` also makes the search finer, and slower.
    limit : int, optional
        At most this many results.
    mask : path, PIL image or array, optional
        Of the photo's size. Only shapes that lie where it is not zero are found.
    border : bool
        Whether to include shapes that the photo's border cuts off.
    outermost : bool
        Whether to leave out shapes that lie within another result, as when counting.
    threads : int, optional
        By default, all cores.

    Examples
    --------
    >>> picture = np.zeros((200, 300), np.uint8)
    >>> picture[50:150, 80:220] = 200
    >>> find_groups(picture, sides=4)[0].vertices.round(1).tolist()
    [[79.5, 49.5], [219.5, 49.5], [219.5, 149.5], [79.5, 149.5]]
    """
    least = None if min_area is None else number("min_area", min_area)
    options = {
        "sides": None if sides is None else whole("sides", sides, 3, 100),
        "min_score": number("min_score", min_score, 0, 1),
        "min_area": least or None,
        "max_area": None if max_area is None else number("max_area", max_area, least or 0),
        "limit": None if limit is None else whole("limit", limit),
        "border": bool(border),
        "outermost": bool(outermost),
        "weights": _weights(),
    }
    pixels, size = load_for_core(image)
    allowed = None if mask is None else _allowed(mask, pixels.shape[:2])
    result = _core.find_groups(pixels, allowed, options, thread_count(threads))
    return Groups._from_core(result, size, path_of(image))


def _allowed(mask: ImageLike, shape: tuple[int, ...]) -> Pixels:
    values = np.atleast_3d(mask) if isinstance(mask, np.ndarray) else load(mask)
    if values.ndim != 3 or values.shape[:2] != shape:
        raise ValueError(f"the mask's shape is {values.shape[:2]}, but the image's is {shape}")
    return np.ascontiguousarray(values.any(axis=2, keepdims=True)).view(np.uint8)


@cache
def _weights() -> dict[str, list[float]]:
    """Each round's weights in the core's order of cues, then its bias."""
    rounds = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return {
        name: [rounds[name][cue] for cue in (*cues, "bias")]
        for name, cues in _core.cue_names().items()
    }
