"""Drawn buildings and landscapes. They teach the structure weights what to make of pictures that
are plainer or more regular than any of the labelled photos."""

from itertools import pairwise

import cv2
import numpy as np

SIZE = np.array([512, 384])


def clouds(rng, grain):
    field = cv2.GaussianBlur(rng.normal(size=SIZE[::-1]).astype(np.float32), (0, 0), grain)
    return field / field.std()


def buildings(rng):
    """One to four blocks with rows of windows, seen head-on or askew."""
    picture = np.full(SIZE[::-1], rng.uniform(150, 240), np.float32)
    edges = np.sort(
        np.r_[
            rng.uniform(0, 70),
            rng.uniform(90, 420, rng.choice([0, 0, 1, 3])),
            rng.uniform(440, 512),
        ]
    )
    ground = int(rng.uniform(330, 400))
    for left, right in pairwise(edges.astype(int)):
        top, wall = int(rng.uniform(0, 110)), rng.uniform(60, 200)
        picture[top:ground, left:right] = wall
        across = int(rng.uniform(18, 90))
        down, glass = int(across * rng.uniform(0.6, 1.7)), (wall + rng.uniform(80, 170)) % 255
        wide, high = (np.array([across, down]) * rng.uniform(0.4, 0.8, 2)).astype(int)
        for x in range(left + 10, right - wide - 5, across):
            for y in range(top + 10, ground - high - 5, down):
                picture[y : y + high, x : x + wide] = glass + rng.uniform(-15, 15)
    frame = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * SIZE
    seen = frame + rng.choice([0, 0, 10, 30]) * rng.normal(size=(4, 2))
    view = cv2.getPerspectiveTransform(np.float32(frame), np.float32(seen))
    return cv2.warpPerspective(picture, view, SIZE.tolist(), borderMode=cv2.BORDER_REPLICATE)


def nature(rng):
    """Leaves, clouds, patches or round things, perhaps under a skyline."""
    picture, kind = (
        110 + sum(rng.uniform(0, 25) * clouds(rng, g) for g in (1, 3, 9)),
        rng.integers(3),
    )
    if kind == 1:
        picture = 0.3 * picture + 110 * (clouds(rng, rng.uniform(3, 15)) > 0)
    elif kind == 2:
        for _ in range(rng.integers(20, 400)):
            shape = (rng.uniform(0, SIZE), rng.uniform(8, 60, 2), rng.uniform(0, 180))
            cv2.ellipse(picture, shape, rng.uniform(20, 220), -1)
    skyline = rng.uniform(-150, 200) + 25 * clouds(rng, 25)[0]
    return np.where(np.arange(SIZE[1])[:, None] < skyline, 220, picture)


def buildings_among_trees(rng):
    height = np.linspace(0, rng.uniform(0, 1.5), SIZE[1])[:, None]
    cover = clouds(rng, 45) + 0.15 * clouds(rng, 4) + height
    leaves = 80 + 25 * clouds(rng, 1.5) + 15 * clouds(rng, 5)
    return np.where(cover > np.quantile(cover, rng.uniform(0.3, 0.5)), leaves, buildings(rng))


def views(count):
    """`count` pictures of each class, with their labels."""
    scenes = {
        "structure": buildings,
        "intermediate": buildings_among_trees,
        "non-structure": nature,
    }
    for number, (label, scene) in enumerate(scenes.items()):
        for seed in range(count):
            rng = np.random.default_rng([number, seed])
            picture = scene(rng) + rng.choice([0, 2, 5]) * rng.normal(size=SIZE[::-1])
            yield picture.clip(0, 255).astype(np.uint8), label
