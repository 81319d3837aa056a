"""Drawn pictures whose truth is known, and checks on polygons."""

import sqlite3
from contextlib import closing

import numpy as np
import shapely
from PIL import Image

import user_cases as draw

QUAD = np.array([[61.3, 42.8], [251.6, 58.1], [236.2, 201.4], [48.9, 180.7]])


def painted(*polygons, size=(320, 240), ground=(40, 60, 50), ink=(220, 200, 180)):
    canvas = draw.blank(np.array(ground, float), size)
    for polygon in polygons:
        draw.paint(canvas, np.asarray(polygon, float), np.array(ink, float))
    return draw.to_image(canvas)


def disc(x, y, radius):
    return draw.ring(shapely.Point(x, y).buffer(radius, quad_segs=32))


def regular(sides, radius=90, turn=0.3):
    angles = turn + np.arange(sides) * 2 * np.pi / sides
    return np.c_[160 + radius * np.cos(angles), 120 + radius * np.sin(angles)]


def save(path, pixels=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(painted(QUAD) if pixels is None else pixels).save(path, **options)
    return path


def facade(seed, size=(320, 240)):
    """A wall of windows under a sky."""
    rng = np.random.default_rng(seed)
    picture = np.full((240, 320), 215, np.uint8)
    left, top, (across, down) = *rng.integers(10, 40, 2), rng.integers(24, 40, 2)
    picture[top:, left:-left] = 150
    for x in range(left + 8, 320 - left - across, across):
        for y in range(top + 8, 220, down):
            picture[y : y + down - 12, x : x + across - 10] = rng.integers(30, 80)
    return np.asarray(Image.fromarray(picture).resize(size))


def foliage(seed, size=(320, 240)):
    rng = np.random.default_rng(seed)
    grains = [rng.normal(size=(24 * n, 32 * n)).astype(np.float32) for n in (1, 2, 4)]
    smooth = sum(np.asarray(Image.fromarray(grain).resize(size)) for grain in grains)
    return (120 + 25 * smooth).clip(0, 255).astype(np.uint8)


def collection(folder, count=6):
    """Saves `count` facades in `built` and as many foliages in `wild`, and returns their paths."""
    return [
        save(folder / name / f"{seed}.jpg", scene(seed))
        for name, scene in (("built", facade), ("wild", foliage))
        for seed in range(count)
    ]


def iou(a, b):
    a, b = shapely.Polygon(np.asarray(a)), shapely.Polygon(np.asarray(b))
    return (a & b).area / (a | b).area


def corner_error(group, truth):
    return np.linalg.norm(group.vertices[:, None] - truth, axis=2).min(axis=0).max()


def assert_well_formed(groups):
    scores = [group.score for group in groups]
    assert scores == sorted(scores, reverse=True)
    for group in groups:
        points, polygon = group.vertices, shapely.geometry.shape(group)
        sides = np.roll(points, -1, axis=0) - points
        following = np.roll(sides, -1, axis=0)
        assert np.isfinite(points).all() and polygon.is_valid
        assert (sides[:, 0] * following[:, 1] - sides[:, 1] * following[:, 0] > 0).all()
        assert points.sum(axis=1)[0] == points.sum(axis=1).min()
        assert 0 <= group.score <= 1 and 0 <= group.coverage <= 1
        assert np.isclose(group.area, polygon.area)


def many_links(folder, count):
    """Fills `folder` with `count` names for a dozen small photos."""
    originals = collection(folder / ".originals")
    for number in range(count):
        (folder / str(number % 7)).mkdir(exist_ok=True)
        (folder / f"{number % 7}/{number}.jpg").hardlink_to(originals[number % len(originals)])
    return folder


def index_rows(path):
    """All that an index holds, once SQLite has found the file sound."""
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return db.execute(
            "SELECT path, name, size, modified, features, error"
            " FROM photos JOIN folders ON folders.id = folder ORDER BY path, name"
        ).fetchall()
