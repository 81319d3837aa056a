"""Labelled photos for the benchmarks."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

import convexgroups as cg
from score_shapes import score_set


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


def score_photos(find, photos: list[Photo]):
    """`find` takes a photo's pixels, and gives its polygons, best first."""
    found = {photo.name: list(map(np.asarray, find(photo.image))) for photo in photos}
    return score_set(found, {photo.name: photo.shapes for photo in photos})


def photos_in(folder: Path) -> dict[str, np.ndarray]:
    return {path.name: rgb(path) for path in sorted(folder.glob("*.jpg"))}


def grey(pixels):
    return np.asarray(Image.fromarray(pixels).convert("L"))


def resized(pixels, size):
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS))


def line_sets(photos, count=800):
    """For each photo that is cluttered enough, its pixels and its `count` longest segments."""
    sets = []
    for pixels in photos:
        lines = cg.detect_segments(pixels)
        if len(lines) >= count:
            sets.append((pixels, lines[np.sort(np.argsort(-lines.lengths)[:count])]))
    return sets
