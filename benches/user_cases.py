"""Drawn scenes that a person solves at a glance and that contour recipes often get wrong.

Usage: user_cases.py FOLDER    (writes sample pictures there and prints each peer's pass rate)

Each case is a function of a seed, which varies position, rotation, size and colours. `passes`
judges ranked polygons against it. Points are (x, y), with pixel centres at integers.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import shapely
from numpy.random import Generator, default_rng
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment

from score_shapes import Polygons, iou_matrix
from shape_peers import PEERS, Image

Points = NDArray[np.float64]
Colour = NDArray[np.float64]
Canvas = NDArray[np.float32]
View = Callable[[ArrayLike], Points]

SEEDS = range(10)
SIZE = (640, 480)
LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True, eq=False)
class Case:
    """An RGB picture, its true polygons, and how closely they must be found."""

    image: Image
    shapes: list[Points]
    sides: int | None = None  # the number of corners to ask for, if any
    tolerance: float = 4.0  # pixels from each true corner; applies only with `sides`
    min_iou: float = 0.9
    once: bool = False  # no second polygon, at any rank, may match the same shape


def _corner_error(polygon: ArrayLike, true: Points) -> float:
    corners = np.asarray(polygon, dtype=np.float64)
    if corners.shape != true.shape:
        return np.inf
    orders = (np.roll(c, k, axis=0) for c in (corners, corners[::-1]) for k in range(len(true)))
    return min(float(np.linalg.norm(order - true, axis=1).max()) for order in orders)


def passes(case: Case, found: Polygons) -> bool:
    """Whether the first n + 2 polygons match all n true shapes, one to one."""
    n = len(case.shapes)
    good = iou_matrix(found, case.shapes) >= case.min_iou
    if case.once and (good.sum(axis=0) > 1).any():
        return False
    good = good[: n + 2]
    if case.sides is not None:
        for i, j in np.argwhere(good):
            good[i, j] = _corner_error(found[i], case.shapes[j]) <= case.tolerance
    return bool(good[linear_sum_assignment(good, maximize=True)].sum() == n)


# Geometry


def box(left: float, top: float, right: float, bottom: float) -> Points:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], dtype=np.float64)


def direction(angle: float) -> Points:
    return np.array([np.cos(angle), np.sin(angle)])


def ring(region: shapely.Geometry) -> Points:
    return np.asarray(shapely.get_coordinates(region))[:-1]


def grown(polygon: Points, by: float) -> Points:
    """The polygon with every side moved outwards; corners stay sharp."""
    return ring(shapely.Polygon(polygon).buffer(by, join_style="mitre"))


def viewpoint(
    rng: Generator,
    extent: Points,
    size: tuple[int, int] = SIZE,
    fill: tuple[float, float] = (0.65, 0.88),
    tilt: float = 0.15,
) -> View:
    """A random perspective map under which `extent` spans the share `fill` of the frame."""
    centre = extent.mean(axis=0)
    radius = np.linalg.norm(extent - centre, axis=1).max()
    cos, sin = direction(rng.uniform(0, 2 * np.pi))
    lean = rng.uniform(0, tilt) * direction(rng.uniform(0, 2 * np.pi))

    def project(points: ArrayLike) -> Points:
        turned = (np.asarray(points) - centre) / radius @ np.array([[cos, sin], [-sin, cos]])
        return np.asarray(turned / (1 + turned @ lean)[:, None])

    low, span = project(extent).min(axis=0), np.ptp(project(extent), axis=0)
    scale = rng.uniform(*fill) * (size / span).min()
    offset = rng.uniform(0.25, 0.75, 2) * (size - scale * span)
    return lambda points: (project(points) - low) * scale + offset


def sheet(rng: Generator, size: tuple[int, int] = SIZE) -> tuple[Points, View]:
    """The corners of a sheet in the picture, and the map to it from the unit square."""
    stretch = np.array([rng.uniform(1.25, 1.6), 1.0])
    view = viewpoint(rng, box(0, 0, 1, 1) * stretch, size)
    return view(box(0, 0, 1, 1) * stretch), lambda points: view(np.asarray(points) * stretch)


# Colours


def tinted(level: float, hue: float, chroma: float) -> Colour:
    """A colour whose grey value is exactly `level`."""
    tint = np.cos(hue + np.array([0, 2, 4]) * np.pi / 3)
    return np.asarray(level + chroma * (tint - tint @ LUMA))


def colour(rng: Generator, low: float, high: float, chroma: float = 25.0) -> Colour:
    """A colour of any hue with a grey value between `low` and `high`."""
    return tinted(rng.uniform(low, high), rng.uniform(0, 2 * np.pi), rng.uniform(0.3, 1) * chroma)


def paper(rng: Generator) -> Colour:
    return colour(rng, 215, 232, chroma=6)


def palette(rng: Generator, count: int) -> list[Colour]:
    """Colours well apart in brightness, in random order."""
    levels = rng.permutation(np.linspace(55, 205, count))
    return [colour(rng, level - 7, level + 7) for level in levels]


# Drawing


def blank(ground: Colour, size: tuple[int, int] = SIZE) -> Canvas:
    return np.full((size[1], size[0], 3), ground, dtype=np.float32)


def cover(canvas: Canvas, polygon: Points) -> Canvas:
    """The share of each pixel that lies inside a convex polygon."""
    height, width = canvas.shape[:2]
    left, top = np.clip(polygon.min(axis=0) - 2, 0, (width, height)).astype(int)
    right, bottom = np.clip(polygon.max(axis=0) + 3, 0, (width, height)).astype(int)
    x = np.arange(left, right, dtype=np.float32)
    y = np.arange(top, bottom, dtype=np.float32)[:, None]
    inside = np.ones((len(y), len(x)), np.float32)
    corners = polygon if shapely.LinearRing(polygon).is_ccw else polygon[::-1]
    for start, side in zip(corners, np.roll(corners, -1, axis=0) - corners, strict=True):
        (x0, y0), (dx, dy) = start.tolist(), (side / np.linalg.norm(side)).tolist()
        np.minimum(inside, 0.5 + dx * (y - y0) - dy * (x - x0), out=inside)
    share = np.zeros((height, width), np.float32)
    share[top:bottom, left:right] = inside.clip(0)
    return share


def blend(canvas: Canvas, share: NDArray[np.floating], ink: Colour | Canvas) -> None:
    x, y, width, height = cv2.boundingRect((share > 0).astype(np.uint8))
    part = np.s_[y : y + height, x : x + width]
    front = np.broadcast_to(ink.astype(np.float32), canvas.shape)
    canvas[part] += share[part][..., None] * (front[part] - canvas[part])


def paint(canvas: Canvas, polygon: Points, ink: Colour | Canvas) -> None:
    blend(canvas, cover(canvas, polygon), ink)


def stroke(canvas: Canvas, start: Points, end: Points, width: float, ink: Colour) -> None:
    """A straight line with round ends."""
    paint(canvas, ring(shapely.LineString([start, end]).buffer(width / 2, quad_segs=6)), ink)


def clouds(rng: Generator, grain: float) -> Canvas:
    """Smooth noise of unit spread, with blobs a few times `grain` pixels across."""
    noise = cv2.GaussianBlur(rng.standard_normal(SIZE[::-1], dtype=np.float32), (0, 0), grain)
    return np.asarray((noise - noise.mean()) / noise.std(), dtype=np.float32)


def write(rng: Generator, canvas: Canvas, view: View, rows: int = 9) -> None:
    """Rows of scribbled words on a sheet, clear of its margins."""
    words = []
    for y in np.linspace(0.2, 0.8, rows):
        x, end = 0.14, rng.uniform(0.55, 0.78)
        while x < end:
            along = x + 0.007 * np.arange(rng.integers(5, 14))
            word = np.c_[along, y + rng.uniform(-0.013, 0.013, len(along))]
            words.append(np.rint(16 * view(word)).astype(np.int32))
            x = along[-1] + 0.025
    mask = np.zeros(canvas.shape[:2], np.uint8)
    cv2.polylines(mask, words, False, (255,), max(1, len(mask) // SIZE[1]), cv2.LINE_AA, shift=4)
    blend(canvas, mask / np.float32(300), colour(rng, 30, 60))


def to_image(canvas: Canvas) -> Image:
    return np.rint(canvas).clip(0, 255).astype(np.uint8)


def photograph(rng: Generator, canvas: Canvas, blur: float = 0.8) -> Image:
    """The scene under uneven light, through a soft lens, with sensor noise."""
    height, width = canvas.shape[:2]
    across, down = rng.uniform(-0.04, 0.04, 2)
    light = 1 + np.linspace(-across, across, width) + np.linspace(-down, down, height)[:, None]
    lit = canvas * light.astype(np.float32)[..., None]
    soft = cv2.GaussianBlur(lit, (0, 0), blur * rng.uniform(0.8, 1.25)).astype(np.float32)
    soft += rng.uniform(1.5, 3) * rng.standard_normal(soft.shape, dtype=np.float32)
    return to_image(soft)


# Cases


def fingers_on_card(seed: int) -> Case:
    """The card's four corners, although two fingers cross its edges."""
    rng = default_rng([seed, 1])
    card, view = sheet(rng)
    canvas = blank(colour(rng, 45, 95))
    paint(canvas, card, colour(rng, 190, 215))
    write(rng, canvas, view, rows=4)
    skin = np.array([205.0, 150.0, 125.0]) * rng.uniform(0.75, 0.95)
    for side in rng.permutation(4)[:2]:
        start, end = card[side], card[side - 1]
        grip = start + rng.uniform(0.4, 0.6) * (end - start)
        out = direction(np.arctan2(*(grip - card.mean(axis=0))[::-1]) + rng.uniform(-0.3, 0.3))
        width = rng.uniform(0.19, 0.25) * np.linalg.norm(card[0] - card[3])
        stroke(canvas, grip - 0.5 * width * out, grip + 800 * out, float(width), skin)
    return Case(photograph(rng, canvas), [card], sides=4)


def white_on_white(seed: int) -> Case:
    """The four corners of a page only 10 to 15 grey levels brighter than the table."""
    rng = default_rng([seed, 2])
    page, view = sheet(rng)
    white = paper(rng)
    canvas = blank(white - rng.uniform(10, 15))
    paint(canvas, page, white)
    write(rng, canvas, view)
    return Case(photograph(rng, canvas), [page], sides=4)


def equal_brightness(seed: int) -> Case:
    """The four corners of a card that differs from the table in colour, not in brightness."""
    rng = default_rng([seed, 3])
    card, _ = sheet(rng)
    level, hue = rng.uniform(105, 150), rng.uniform(0, 2 * np.pi)
    canvas = blank(tinted(level, hue, rng.uniform(35, 55)))
    paint(canvas, card, tinted(level, hue + np.pi, rng.uniform(0, 30)))
    return Case(photograph(rng, canvas), [card], sides=4)


def shadow_across_page(seed: int) -> Case:
    """The whole page's four corners, although its shaded part is as dark as the lit table."""
    rng = default_rng([seed, 4])
    page, view = sheet(rng)
    white, depth = paper(rng), rng.uniform(0.45, 0.6)
    level = depth * float(white @ LUMA)
    canvas = blank(colour(rng, level - 5, level + 5, chroma=15))
    paint(canvas, page, white)
    write(rng, canvas, view)
    tip, angle = view(rng.uniform(0.35, 0.65, (1, 2)))[0], rng.uniform(0, 2 * np.pi)
    wedge = np.array([tip, *(tip + 3000 * direction(angle + turn) for turn in (-1.2, 1.2))])
    shade = cv2.GaussianBlur(cover(canvas, wedge), (0, 0), rng.uniform(3, 8))
    canvas *= 1 - (1 - depth) * shade[..., None]
    return Case(photograph(rng, canvas), [page], sides=4)


def glare_on_edge(seed: int) -> Case:
    """The page's four corners, although a reflection wipes out part of one side."""
    rng = default_rng([seed, 5])
    page, view = sheet(rng)
    canvas = blank(colour(rng, 60, 120))
    paint(canvas, page, paper(rng))
    write(rng, canvas, view)
    side = rng.integers(4)
    along = page[side - 1] - page[side]
    spot = page[side] + rng.uniform(0.4, 0.6) * along
    y, x = np.indices(canvas.shape[:2])
    reach = np.hypot(x - spot[0], y - spot[1]) / (rng.uniform(0.17, 0.23) * np.linalg.norm(along))
    blend(canvas, np.minimum(1, 1.7 * np.exp(-(reach**2))), np.full(3, 255.0))
    return Case(photograph(rng, canvas), [page], sides=4)


def rounded_corners(seed: int) -> Case:
    """The four points where the straight sides of a round-cornered card would meet."""
    rng = default_rng([seed, 6])
    card, radius = box(0, 0, rng.uniform(1.4, 1.6), 1), rng.uniform(0.06, 0.12)
    view = viewpoint(rng, card)
    ground, face = palette(rng, 2)
    canvas = blank(ground)
    paint(canvas, view(ring(shapely.Polygon(grown(card, -radius)).buffer(radius))), face)
    return Case(photograph(rng, canvas), [view(card)], sides=4)


def missing_corner(seed: int) -> Case:
    """The four corners of the whole page, although one is torn off or folded under."""
    rng = default_rng([seed, 7])
    page, view = sheet(rng)
    canvas = blank(colour(rng, 50, 130))
    across, down = rng.uniform(0.12, 0.22, 2)
    paint(canvas, view([[0, down], [across, 0], [1, 0], [1, 1], [0, 1]]), paper(rng))
    write(rng, canvas, view)
    return Case(photograph(rng, canvas), [page], sides=4)


def cut_by_border(seed: int) -> Case:
    """The visible part of a page whose one end lies outside the picture."""
    rng = default_rng([seed, 8])
    axis, sign = rng.integers(2), rng.choice([-1, 1])
    out = sign * direction(axis * np.pi / 2 + rng.uniform(-0.2, 0.2))
    along, across = rng.uniform(380, 420) * out, rng.uniform(220, 280) * out[::-1] * (1, -1)
    centre = np.array(SIZE) / 2 + rng.uniform(-30, 30, 2)
    centre[axis] = SIZE[axis] / 2 + sign * (SIZE[axis] / 2 - rng.uniform(60, 120))

    def view(points: ArrayLike) -> Points:
        return np.asarray(centre + (np.asarray(points) - 0.5) @ np.array([along, across]))

    page = view(box(0, 0, 1, 1))
    canvas = blank(colour(rng, 50, 130))
    paint(canvas, page, paper(rng))
    write(rng, canvas, view)
    visible = shapely.Polygon(page) & shapely.box(-0.5, -0.5, SIZE[0] - 0.5, SIZE[1] - 0.5)
    return Case(photograph(rng, canvas), [ring(visible)])


def speckled_table(seed: int) -> Case:
    """The four corners of a page on stone whose flecks are as bright as the paper."""
    rng = default_rng([seed, 9])
    page, view = sheet(rng)
    white = paper(rng)
    canvas = blank(colour(rng, 100, 135))
    for fleck in (colour(rng, 35, 65), white):
        blend(canvas, (3 * (clouds(rng, rng.uniform(2.5, 4)) - 0.7)).clip(0, 1), fleck)
    paint(canvas, page, white)
    write(rng, canvas, view)
    return Case(photograph(rng, canvas), [page], sides=4)


def touching_prints(seed: int) -> Case:
    """Each of three prints laid edge to edge, with its own four corners."""
    rng = default_rng([seed, 10])
    seam, up, down, wide, narrow = rng.uniform((0.5, 0.8, 0.9, 1.2, 0.8), (0.9, 1, 1.1, 1.4, 1))
    layout = [box(-1, 0, 0, 1.4), box(0, seam - up - 0.2, wide, seam)]
    layout.append(box(0, seam, narrow, seam + down + 0.2))
    view = viewpoint(rng, np.vstack(layout), fill=(0.75, 0.92), tilt=0)
    prints = [view(corners) for corners in layout]
    ground, *faces = palette(rng, 4)
    canvas = blank(ground)
    for corners, face in zip(prints, faces, strict=True):
        picture = face + 6 * clouds(rng, 12)[..., None]
        canvas += cover(canvas, corners)[..., None] * (picture - ground)  # no table in the seams
    return Case(photograph(rng, canvas), prints, sides=4)


def card_on_card(seed: int) -> Case:
    """All four corners of both cards, although one hides a corner of the other."""
    rng = default_rng([seed, 11])
    lower = box(0, 0, 1.5, 1)
    cos, sin = direction(rng.uniform(-0.25, 0.25))
    upper = lower @ np.array([[cos, sin], [-sin, cos]]) + rng.uniform((1.0, 0.62), (1.2, 0.75))
    view = viewpoint(rng, np.vstack([lower, upper]), fill=(0.75, 0.92))
    cards = [view(lower), view(upper)]
    ground, *faces = palette(rng, 3)
    canvas = blank(ground)
    for card, face in zip(cards, faces, strict=True):
        paint(canvas, card, face)
    return Case(photograph(rng, canvas), cards, sides=4)


def nested_panels(seed: int) -> Case:
    """A casing, the panel in it and the display in that: all three, each exactly once."""
    rng = default_rng([seed, 12])
    _, view = sheet(rng)
    margins = np.cumsum([np.zeros(4), *rng.uniform(0.09, 0.17, (2, 4))], axis=0)
    shapes = [view(box(a, b, 1 - c, 1 - d)) for a, b, c, d in margins]
    ground, *faces = palette(rng, 4)
    canvas = blank(ground)
    for shape, face in zip(shapes, faces, strict=True):
        paint(canvas, shape, face)
    return Case(photograph(rng, canvas), shapes, once=True)


def dashed_box(seed: int) -> Case:
    """The four corners of a box whose border is printed in dashes."""
    rng = default_rng([seed, 13])
    corners, view = sheet(rng)
    canvas = blank(paper(rng))
    write(rng, canvas, view, rows=4)
    ink, width, period = colour(rng, 30, 70), rng.uniform(2.5, 3.5), rng.uniform(24, 36)
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        count = round(float(np.linalg.norm(end - start)) / period)
        for k in range(count + 1):
            a, b = np.clip([k - 0.28, k + 0.28], 0, count) / count
            stroke(canvas, start + a * (end - start), start + b * (end - start), width, ink)
    return Case(photograph(rng, canvas, blur=0.6), [corners], sides=4)


def large_photo(seed: int) -> Case:
    """The page's four corners within 4 pixels in a soft photo of 12 megapixels."""
    rng = default_rng([seed, 14])
    size = (4000, 3000)
    page, view = sheet(rng, size)
    canvas = blank(colour(rng, 60, 140), size)
    paint(canvas, page, paper(rng))
    write(rng, canvas, view)
    return Case(photograph(rng, canvas, blur=2.5), [page], sides=4)


def tiny_photo(seed: int) -> Case:
    """The card's four corners within 1.5 pixels in a thumbnail of 64 by 48."""
    rng = default_rng([seed, 15])
    size = (64, 48)
    card, _ = sheet(rng, size)
    card = card.mean(axis=0) + rng.uniform(0.7, 0.9) * (card - card.mean(axis=0))
    ground, face = palette(rng, 2)
    canvas = blank(ground, size)
    paint(canvas, card, face)
    return Case(photograph(rng, canvas, blur=0.6), [card], sides=4, tolerance=1.5, min_iou=0.85)


CASES: dict[str, Callable[[int], Case]] = {
    draw.__name__: draw
    for draw in (
        fingers_on_card,
        white_on_white,
        equal_brightness,
        shadow_across_page,
        glare_on_edge,
        rounded_corners,
        missing_corner,
        cut_by_border,
        speckled_table,
        touching_prints,
        card_on_card,
        nested_panels,
        dashed_box,
        large_photo,
        tiny_photo,
    )
}


def _with_sides(outlines: Sequence[NDArray[np.float32]], sides: int | None) -> Polygons:
    """The usual approxPolyDP step: simplify by 2% of the perimeter, keep the right corner count."""
    if sides is None:
        return outlines
    simple = (cv2.approxPolyDP(o, 0.02 * cv2.arcLength(o, True), True) for o in outlines)
    return [polygon.reshape(-1, 2) for polygon in simple if len(polygon) == sides]


def report(cases: Mapping[str, Callable[[int], Case]], folder: Path) -> None:
    """Write three pictures of each case to `folder` and print each peer's pass rate."""
    folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    print(f"{'':22}" + "".join(f"{name:>9}" for name in PEERS))
    for name, draw in cases.items():
        passed = []
        for seed in SEEDS:
            case = draw(seed)
            path = folder / f"{name}_{seed}.png"
            if seed in SEEDS[:3] and not cv2.imwrite(str(path), case.image[..., ::-1]):
                raise OSError(f"cannot write {path}")
            found = (_with_sides(peer(case.image), case.sides) for peer in PEERS.values())
            passed.append([passes(case, polygons) for polygons in found])
        print(f"{name:22}" + "".join(f"{rate:9.1f}" for rate in np.mean(passed, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    report(CASES, parser.parse_args().folder)


if __name__ == "__main__":
    main()
