"""Labelled photos for the benchmarks, and a fair way to time rivals on them."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import convexgroups as cg


@dataclass
class Photo:
    set: str
    name: str
    image: np.ndarray
    shapes: list


def rgb(path):
    pixels = cg.read_image(path)
    return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)


def shape_photos(folder: Path) -> list[Photo]:
    """Each sub-folder is a set, with the polygons of its photos in truth.json."""
    return [
        Photo(
            labels.parent.name,
            name,
            rgb(labels.parent / name),
            [np.array(s, float) for s in shapes],
        )
        for labels in sorted(folder.glob("*/truth.json"))
        for name, shapes in json.loads(labels.read_text()).items()
    ]


def milliseconds(rivals, inputs, repeats=3):
    """Each rival's best time on each input. Rivals take turns, so that they share any noise."""
    best = np.full((len(rivals), len(inputs)), np.inf)
    for column, given in enumerate(inputs):
        for _ in range(repeats):
            for row, rival in enumerate(rivals):
                start = time.perf_counter()
                rival(given)
                best[row, column] = min(best[row, column], time.perf_counter() - start)
    return best * 1e3
