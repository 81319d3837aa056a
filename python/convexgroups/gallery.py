"""A page of ranked thumbnails that needs no other file, and no script."""

import base64
import io
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ._batch import Failure, each_photo
from ._text import render
from .drawing import LAYER_COLOURS
from .features import Settings
from .model import Match
from .reading import load_for_core
from .structure import KEY_LAYERS

THUMBNAIL_SIDE = 400
LEGEND = ("retained lines", "parallel groups", "L junctions", "U junctions", "polygons")


def gallery(title: str, matches: Sequence[Match], settings: Settings, threads: int | None) -> str:
    """A photo that cannot be read any more keeps its place, with the cause."""

    def picture(path: str, threads: int) -> dict[str, Any]:
        pixels = load_for_core(path, 2 * settings.working_side**2)[0][..., :3]
        structure = settings.analyze(pixels, threads)
        thumbnail, buffer = (
            Image.fromarray(pixels.squeeze(2) if pixels.shape[2] == 1 else pixels),
            io.BytesIO(),
        )
        thumbnail.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
        thumbnail.save(buffer, "JPEG", quality=80)
        scale = thumbnail.width / pixels.shape[1]
        layers = [((structure.layer(name) + 0.5) * scale).round(1) for name in KEY_LAYERS]
        return {
            "size": thumbnail.size,
            "jpeg": base64.b64encode(buffer.getvalue()).decode(),
            "layers": [
                ("M{:g} {:g}L{:g} {:g}" * len(rows)).format(*np.ravel(rows)) for rows in layers
            ],
        }

    cards = [
        {"match": match, "name": Path(str(match.path)).name}
        | ({"error": outcome.message} if isinstance(outcome, Failure) else outcome)
        for match, outcome in each_photo(picture, matches, attrgetter("path"), threads)
    ]
    colours = ["#{:02x}{:02x}{:02x}".format(*LAYER_COLOURS[name]) for name in KEY_LAYERS]
    return render("gallery.html", title=title, cards=cards, colours=colours, legend=LEGEND)
