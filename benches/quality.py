"""The quality of segments and shapes beside the peers', with the time that each takes.

Usage: quality.py DATA [--chart FILE]    (DATA holds lines/york and shapes)
"""

import argparse
import json
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from matplotlib import pyplot

import convexgroups as cg
import line_peers
import score_lines
import score_shapes
import shape_peers
from measuring import milliseconds, print_table
from photo_sets import grey, photos_in, score_photos, shape_photos
from user_cases import CASES, passes

OURS = "convexgroups"
UNUSED_SEEDS = range(700, 730)
"""Neither the tests nor the fit of the weights draw these."""


def outlines(image, **options):
    return [group.vertices for group in cg.find_groups(image, **options)]


def segments(folder):
    photos = {name: grey(pixels) for name, pixels in photos_in(folder).items()}
    truth = json.loads((folder / "truth.json").read_text())
    methods = {OURS: partial(cg.detect_segments, threads=1), **line_peers.PEERS}
    times = milliseconds(list(methods.values()), list(photos.values())).mean(axis=1)
    rows = []
    for (name, detect), time in zip(methods.items(), times, strict=True):
        score = score_lines.score_set({n: np.asarray(detect(p)) for n, p in photos.items()}, truth)
        rows.append((name, score.f, score.f_whole, time))
    print_table(["Detector", "f", "f_whole", "ms"], rows)
    return {name: (time, f) for name, f, _, time in rows}


def shapes(photos):
    ours = partial(cg.find_groups, min_score=0, threads=1)
    methods = {OURS: ours, **shape_peers.PEERS}
    sets = sorted({photo.set for photo in photos})

    def scores_on(name, find):
        score = score_photos(find, [photo for photo in photos if photo.set == name])
        return score.top, score.wide, score.iou

    scores = np.array([[scores_on(name, find) for find in methods.values()] for name in sets])
    means = scores.mean(axis=0)
    times = milliseconds(list(methods.values()), [photo.image for photo in photos]).mean(axis=1)
    rows = [
        (name, *(f"{top:.2f} / {wide:.2f}" for top, wide, _ in row))
        for name, row in zip(sets, scores, strict=True)
    ]
    rows += zip(("mean top", "mean wide", "mean iou"), *means, strict=True)
    print_table(["top / wide", *methods], [*rows, ("ms", *times)])
    return dict(zip(methods, zip(times, means[:, 0], strict=True), strict=True))


def with_default_settings(photos):
    pages = [photo for photo in photos if photo.set in ("documents", "sudoku")]
    firsts = [outlines(photo.image, sides=4, limit=1) for photo in pages]
    overlaps = [score_shapes.iou_matrix(f, p.shapes) for f, p in zip(firsts, pages, strict=True)]
    rows = [("sides=4, IoU >= 0.9", sum(o.max(initial=0) >= 0.9 for o in overlaps), len(pages))]
    for name, draw in CASES.items():
        cases = map(draw, UNUSED_SEEDS)
        passed = sum(passes(case, outlines(case.image, sides=case.sides)) for case in cases)
        rows.append((name, passed, len(UNUSED_SEEDS)))
    print_table(["Case", "Right", "Of"], rows)


def chart(path, panels):
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 10})
    figure, row = pyplot.subplots(1, len(panels), figsize=(9, 3.2), layout="constrained")
    for axes, (title, measure, points) in zip(row, panels, strict=True):
        for name, place in points.items():
            colour = "#d1342f" if name == OURS else "#555555"
            axes.scatter(*place, color=colour)
            # LSD scores the same as its neighbour, so its name goes below.
            height = -15 if name == "LSD" else 7
            offset = {"xytext": (0, height), "textcoords": "offset points", "ha": "center"}
            axes.annotate(name, place, color=colour, **offset)
        axes.set(title=title, xlabel="milliseconds a photo, one thread", ylabel=measure)
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.2)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--chart", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    photos = shape_photos(arguments.data / "shapes")
    panels = [
        ("Line segments", "F score", segments(arguments.data / "lines" / "york")),
        ("Convex shapes", "share of objects ranked at the top", shapes(photos)),
    ]
    with_default_settings(photos)
    if arguments.chart:
        chart(arguments.chart, panels)


if __name__ == "__main__":
    main()
