"""Line sets with known convex polygons in them."""

import numpy as np
import shapely

CENTRES = np.array([[130, 130], [500, 140], [320, 350]])


def clutter(rng, count, size=(640, 480)):
    """Segments of 5 to 40 pixels in every direction."""
    middles, angles = rng.uniform((0, 0), size, (count, 2)), rng.uniform(0, np.pi, count)
    half = np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(2.5, 20, (count, 1))
    return np.c_[middles - half, middles + half]


def polygon(rng, sides, centre, radius):
    angles = (np.arange(sides) + rng.uniform(-0.15, 0.15, sides)) * 2 * np.pi / sides
    angles += rng.uniform(0, 2 * np.pi)
    return centre + radius * np.c_[np.cos(angles), rng.uniform(0.7, 1) * np.sin(angles)]


def broken_edges(rng, corners, jitter=0.5):
    """Each side in pieces of about 45 pixels, with gaps of up to 6 and noisy ends."""
    pieces = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        length = np.linalg.norm(end - start)
        cuts = np.linspace(0, length, max(1, round(length / 45)) + 1)
        gaps = rng.uniform(0, min(3, 0.1 * length), (len(cuts) - 1, 2))
        along = np.c_[cuts[:-1] + gaps[:, 0], cuts[1:] - gaps[:, 1]] / length
        pieces.append((start + along[..., None] * (end - start)).reshape(-1, 4))
    rows = np.concatenate(pieces)
    return rows + rng.normal(0, jitter, rows.shape)


def fuzzy_contours(seed, count=800):
    """Among clutter, three outlines that are each seen as two chains, two pixels apart."""
    rng = np.random.default_rng(seed)
    outlines = [(polygon(rng, 16, 0, 90), centre) for centre in CENTRES]
    chains = [
        broken_edges(rng, centre + corners * scale)
        for corners, centre in outlines
        for scale in (1, 1 + 2 / 90)
    ]
    return np.concatenate([*chains, clutter(rng, count)])[:count]


def scene(seed, *, opaque=False, sides=None):
    """Three polygons of 3 to 30 sides among 800 clutter segments, and the polygons' corners.

    Clutter runs over the polygons too, unless they are `opaque`.
    """
    rng = np.random.default_rng(seed)
    centres = CENTRES + rng.uniform(-10, 10, (3, 2))
    truth = [polygon(rng, sides or rng.integers(3, 31), c, rng.uniform(70, 115)) for c in centres]
    noise = clutter(rng, 2000)
    if opaque:
        covered = shapely.MultiPolygon([shapely.Polygon(corners) for corners in truth])
        noise = noise[~shapely.crosses(shapely.linestrings(noise.reshape(-1, 2, 2)), covered)]
    rows = np.concatenate([noise[:800], *(broken_edges(rng, corners) for corners in truth)])
    return rng.permutation(rows), truth
