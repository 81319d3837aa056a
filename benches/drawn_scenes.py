"""Drawn scenes in which every shape is labelled, so that anything else found in them is wrong.

The labelled photos cannot say what is no shape, because their labels name one kind of object.
"""

import cv2
import numpy as np
import shapely

import user_cases as draw
from user_cases import SIZE, Case


def convex_outline(rng, centre, radius):
    """A box, an ellipse or a polygon of 3 to 8 sides, within `radius` of `centre`."""
    kind = rng.integers(4)
    count = (4, 48, 48, rng.choice([3, 3, 5, 6, 8]))[kind]
    jitter = rng.uniform(-0.12, 0.12, count) * (kind == 3)
    angles = (np.arange(count) + 0.5 + jitter) * 2 * np.pi / count
    squeeze = rng.uniform(0.2 if kind == 0 else 0.5, 1) if kind != 2 else 1
    cos, sin = draw.direction(rng.uniform(0, 2 * np.pi) * (rng.random() < 0.8))
    points = np.c_[np.cos(angles), squeeze * np.sin(angles)] * radius
    return centre + points @ np.array([[cos, sin], [-sin, cos]])


def places(rng, count, smallest, largest, spacing=1.12):
    """Centres and radii of up to `count` discs that keep apart and inside the picture."""
    taken = []
    for _ in range(40 * count):
        radius = np.exp(rng.uniform(np.log(smallest), np.log(largest)))
        centre = rng.uniform(radius + 6, np.array(SIZE) - radius - 6)
        if all(np.linalg.norm(centre - c) > spacing * (radius + r) for c, r in taken):
            taken.append((centre, radius))
    return taken[:count]


def contrasting(rng, ground, least=25, most=150):
    level = float(ground @ draw.LUMA)
    other = rng.choice([v for v in range(20, 240) if least <= abs(v - level) <= most])
    return draw.colour(rng, other, other, chroma=rng.uniform(0, 40))


def scattered(rng, radii, paint, count=None, spacing=1.12):
    ground = draw.colour(rng, 30, 225)
    canvas = draw.blank(ground)
    spots = places(rng, count or rng.integers(1, 12), *radii, spacing)
    shapes = [convex_outline(rng, *spot) for spot in spots]
    for shape in shapes:
        paint(canvas, shape, contrasting(rng, ground))
    return canvas, shapes


def plain_table(seed, count=None):
    """Filled shapes of all sizes."""
    rng = np.random.default_rng([seed, 101])
    canvas, shapes = scattered(rng, (24, 120), draw.paint, count)
    return Case(draw.photograph(rng, canvas, rng.uniform(0.5, 1.6)), shapes, once=True)


def small_things(seed):
    rng = np.random.default_rng([seed, 102])
    ground = draw.colour(rng, 30, 225)
    canvas, ink = draw.blank(ground), contrasting(rng, ground, 40)
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    disc = np.c_[np.cos(angles), np.sin(angles)]
    shapes = [c + r * disc for c, r in places(rng, rng.integers(3, 70), 8, 20, 1.2)]
    for shape in shapes:
        draw.paint(canvas, shape, ink)
    return Case(draw.photograph(rng, canvas), shapes, min_iou=0.85, once=True)


def outlines(seed):
    """Shapes drawn with a pen; the truth is the line's middle."""
    rng = np.random.default_rng([seed, 103])
    width = rng.uniform(1.2, 5)

    def trace(canvas, shape, ink):
        outer, inner = (draw.cover(canvas, draw.grown(shape, s * width / 2)) for s in (1, -1))
        draw.blend(canvas, outer - inner, ink)

    canvas, shapes = scattered(rng, (55, 150), trace, rng.integers(1, 6))
    return Case(draw.photograph(rng, canvas, 0.6), shapes, once=True)


def textured(seed):
    """Mottled shapes on a mottled ground."""
    rng = np.random.default_rng([seed, 104])
    canvas, shapes = scattered(rng, (35, 130), draw.paint, rng.integers(1, 6))
    canvas += rng.uniform(3, 10) * draw.clouds(rng, rng.uniform(0.8, 3))[..., None]
    return Case(draw.photograph(rng, canvas), shapes, once=True)


def blurred(seed):
    rng = np.random.default_rng([seed, 105])
    canvas, shapes = scattered(rng, (60, 150), draw.paint, rng.integers(1, 5), 1.25)
    return Case(draw.photograph(rng, canvas, rng.uniform(2, 4)), shapes, min_iou=0.85, once=True)


def touching_discs(seed):
    """A heap of coins of one colour."""
    rng = np.random.default_rng([seed, 106])
    ground = draw.colour(rng, 30, 225)
    canvas, ink, radius = draw.blank(ground), contrasting(rng, ground, 50), rng.uniform(20, 45)
    centres = [np.array(SIZE) / 2]
    for _ in range(12):
        step = rng.uniform(1.9, 2) * radius * draw.direction(rng.uniform(0, 2 * np.pi))
        centre = centres[rng.integers(len(centres))] + step
        inside = (np.abs(centre - np.array(SIZE) / 2) < np.array(SIZE) / 2 - radius - 6).all()
        if inside and np.linalg.norm(np.array(centres) - centre, axis=1).min() > 1.89 * radius:
            centres.append(centre)
    shapes = [draw.ring(shapely.Point(centre).buffer(radius)) for centre in centres]
    for shape in shapes:
        draw.paint(canvas, shape, ink)
    return Case(draw.photograph(rng, canvas), shapes, once=True)


def tiles(seed):
    """A whole and its parts: unions of some parts are no shapes."""
    rng = np.random.default_rng([seed, 107])
    _, view = draw.sheet(rng)
    columns, rows = rng.integers(2, 5), rng.integers(1, 4)
    corners = [(x, y) for x in range(columns) for y in range(rows)]
    parts = [view(draw.box(x, y, x + 1, y + 1) / (columns, rows)) for x, y in corners]
    if rng.random() < 0.5:
        canvas, ink, width = (
            draw.blank(draw.paper(rng)),
            draw.colour(rng, 20, 90),
            rng.uniform(2, 4),
        )
        for part in parts:
            for start, end in zip(part, np.roll(part, 1, axis=0), strict=True):
                draw.stroke(canvas, start, end, width, ink)
    else:
        ground = draw.colour(rng, 20, 45)
        canvas = draw.blank(ground)
        for (x, y), part in zip(corners, parts, strict=True):
            face = draw.colour(rng, *((100, 135), (170, 215))[(x + y) % 2], chroma=40)
            canvas += draw.cover(canvas, part)[..., None] * (face - ground).astype(np.float32)
    return Case(draw.photograph(rng, canvas), [*parts, view(draw.box(0, 0, 1, 1))])


def cut_off(seed):
    """A shape that runs out of the picture."""
    rng = np.random.default_rng([seed, 108])
    ground = draw.colour(rng, 30, 225)
    canvas, frame = draw.blank(ground), shapely.box(-0.5, -0.5, SIZE[0] - 0.5, SIZE[1] - 0.5)
    radius, centre, axis = rng.uniform(90, 200), np.array(SIZE) / 2, rng.integers(2)
    centre[axis] += rng.choice([-1, 1]) * (SIZE[axis] / 2 - rng.uniform(0.3, 0.6) * radius)
    shape = convex_outline(rng, centre, radius)
    draw.paint(canvas, shape, contrasting(rng, ground))
    return Case(draw.photograph(rng, canvas), [draw.ring(shapely.Polygon(shape) & frame)])


def nothing(seed):
    """Noise, clouds, a gradient, a wall or stray lines, at any size."""
    rng = np.random.default_rng([seed, 109])
    canvas, kind = draw.blank(draw.colour(rng, 80, 170)), seed % 6
    if kind == 0:
        canvas = rng.uniform(0, 255, (*SIZE[::-1], rng.choice([1, 3]))) + 0 * canvas
    elif kind == 1:
        canvas += rng.uniform(5, 40) * rng.standard_normal(canvas.shape)
    elif kind == 2:
        canvas += rng.uniform(4, 40) * draw.clouds(rng, rng.uniform(1, 12))[..., None]
    elif kind == 3:
        y, x = np.indices(SIZE[::-1]) - rng.uniform(100, 400)
        ramp = (x * rng.normal() + y * rng.normal(), np.hypot(x, y))[rng.integers(2)]
        canvas += (rng.uniform(-80, 80) * ramp / np.abs(ramp).max())[..., None]
    elif kind == 4:
        for start in rng.uniform((0, 0), SIZE, (40, 2)):
            end = start + rng.uniform(10, 50) * draw.direction(rng.uniform(0, 2 * np.pi))
            draw.stroke(canvas, start, end, 2, draw.colour(rng, 0, 40))
    image = draw.to_image(canvas) if kind < 2 else draw.photograph(rng, canvas)
    if rng.random() < 0.4:
        image = image[: rng.integers(48, 300), : rng.integers(64, 400)]
    if rng.random() < 0.3:
        image = cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 70])[1], 1)
    return Case(np.ascontiguousarray(image), [])


SCENES = {
    scene.__name__: scene
    for scene in (
        plain_table,
        small_things,
        outlines,
        textured,
        blurred,
        touching_discs,
        tiles,
        cut_off,
        nothing,
    )
}
