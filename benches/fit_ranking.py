"""Fits the weights that rank shapes, and scores them with each set of photos left out.

Usage: fit_ranking.py SHAPES_FOLDER [--write]    (--write replaces the package's ranking.json)

The labelled photos teach the order: each object should come before the candidates that match none.
Drawn scenes, where everything is labelled, also teach where a score of one half belongs.
"""

import argparse
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import shapely
from scipy.optimize import minimize

import convexgroups as cg
from convexgroups import _core, finding
from drawn_scenes import SCENES
from photo_sets import Photo, score_photos, shape_photos
from user_cases import CASES

FIRST_SEED = 1000
"""Tests and benchmarks use lower seeds."""
DRAWN_COUNTS = {"nothing": 120, "plain_table": 60}
DRAWN_SETS = ("scenes", "cases")
HARDEST = 400
"""Wrong candidates a photo that take part in one pass."""
RIDGE = 0.002


@dataclass
class Example:
    set: str
    objects: int
    matches: list[np.ndarray]
    """For each object that was found, the cues of the candidates that match it."""
    wrong: np.ndarray
    is_stray: np.ndarray
    """Which of the wrong ones are not even a variant of an object."""


def drawn_photos():
    for group, scenes, usual in (("scenes", SCENES, 16), ("cases", CASES, 8)):
        for name, scene in scenes.items():
            count = DRAWN_COUNTS.get(name, usual) * (name != "large_photo")
            for case in map(scene, range(FIRST_SEED, FIRST_SEED + count)):
                yield Photo(group, name, case.image, case.shapes)


def overlaps(points, firsts, truth):
    """Intersection over union, for each candidate and object."""
    owners = np.repeat(np.arange(len(firsts) - 1), np.diff(firsts))
    found = shapely.polygons(shapely.linearrings(points, indices=owners))
    true = shapely.make_valid(np.array([shapely.Polygon(t).simplify(0.3) for t in truth], object))
    i, j = shapely.STRtree(true).query(found)
    a, b = shapely.area(found)[i], shapely.area(true)[j]
    i, j, a, b = (values[np.minimum(a, b) > 0.6 * np.maximum(a, b)] for values in (i, j, a, b))
    shared, result = (
        shapely.area(shapely.intersection(found[i], true[j])),
        np.zeros((len(found), len(true))),
    )
    result[i, j] = shared / (a + b - shared)
    return result


def example(photo, weights, second_round):
    points, firsts, cues = _core.training_examples(photo.image, weights, second_round)
    if not len(points):
        return None
    cues, iou = cues.reshape(len(firsts) - 1, -1), overlaps(points, firsts, photo.shapes)
    right, wrong = (0.9, 0.84) if photo.set in DRAWN_SETS else (0.8, 0.76)
    # Only an object's closest candidates count, so that exact outlines are preferred.
    closest = [np.flatnonzero(column >= max(right, column.max() - 0.05)) for column in iou.T]
    best = iou.max(axis=1, initial=0)
    matches = [cues[rows] for rows in closest if len(rows)]
    return Example(
        photo.set, len(photo.shapes), matches, cues[best < wrong], best[best < wrong] < 0.7
    )


def fit(examples, calibration, start=None):
    """Weights and then the bias. `calibration` is how much the absolute score matters."""
    sizes = Counter(e.set for e in examples)
    examples = [e for e in examples if len(e.wrong)]
    sample = np.concatenate([e.wrong[::5] for e in examples])
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-6

    def standard(cues):
        return np.c_[(cues - mean) / spread, np.ones(len(cues))].astype(np.float32)

    is_drawn = np.array([e.set in DRAWN_SETS for e in examples])
    objects = np.array([e.objects for e in examples])
    photo_weight = np.where(is_drawn, 1.5, 1) / [sizes[e.set] for e in examples] / 12
    stray_weight = 4 * calibration * photo_weight * [e.set == "scenes" for e in examples]
    photo_of = np.repeat(np.arange(len(examples)), [len(e.matches) for e in examples])
    weight = (photo_weight / objects.clip(1))[photo_of]
    miss_weight = calibration * weight * np.where(is_drawn, 2, 0.15)[photo_of]
    places = np.where(is_drawn, 1, objects + 0.5)[photo_of]
    counts = np.array([len(match) for e in examples for match in e.matches])
    right = standard(np.concatenate([match for e in examples for match in e.matches]))

    def sums(values, lengths):
        return np.add.reduceat(values, np.cumsum(lengths) - lengths)

    def loss(w, wrong, is_stray, lengths):
        wrong_odds, right_odds = (
            np.exp(x @ w.astype(np.float32), dtype=float) for x in (wrong, right)
        )
        against, total = sums(wrong_odds, lengths), sums(right_odds, counts)
        # The variants of one object must not add up to more than the best of them.
        odds = total / counts**0.7
        # About an object's rank over the places it may take. The outer log drops the hopeless.
        rank = against[photo_of] / places / odds
        missed, strays = 3 / odds, sums(wrong_odds * is_stray, lengths)
        value = 2 * weight @ np.log1p(np.log1p(rank) / 2)
        value += miss_weight @ np.log1p(missed) + stray_weight @ np.log1p(strays)
        pull = weight * rank / (1 + rank) / (1 + np.log1p(rank) / 2)
        up = np.repeat((pull + miss_weight * missed / (1 + missed)) / total, counts) * right_odds
        down = np.repeat(np.bincount(photo_of, pull, len(against)) / against, lengths)
        down = (down + np.repeat(stray_weight / (1 + strays), lengths) * is_stray) * wrong_odds
        slope = down.astype(np.float32) @ wrong - up.astype(np.float32) @ right
        return value + RIDGE * w[:-1] @ w[:-1], slope + 2 * RIDGE * np.r_[w[:-1], 0]

    w = (
        np.zeros(len(mean) + 1)
        if start is None
        else np.r_[start[:-1] * spread, start[-1] + start[:-1] @ mean]
    )
    for _ in range(3 if start is None else 1):
        hardest = [np.argsort(-standard(e.wrong) @ w)[:HARDEST] for e in examples]
        wrong = standard(
            np.concatenate([e.wrong[rows] for e, rows in zip(examples, hardest, strict=True)])
        )
        is_stray = np.concatenate(
            [e.is_stray[rows] for e, rows in zip(examples, hardest, strict=True)]
        )
        given = (wrong, is_stray, np.array([len(rows) for rows in hardest]))
        w = minimize(loss, w, given, "L-BFGS-B", jac=True, options={"ftol": 1e-6}).x
    return np.r_[w[:-1] / spread, w[-1] - w[:-1] @ (mean / spread)]


def gather(photos, weights, second_round):
    with ThreadPoolExecutor(2) as pool:
        return [e for e in pool.map(lambda p: example(p, weights, second_round), photos) if e]


def fit_both(photos, first_examples):
    weights = {"screening": fit(first_examples, 0.3).round(4).tolist(), "scoring": []}
    return weights | {"scoring": fit(gather(photos, weights, True), 0.8).round(4).tolist()}


def score_with(weights, photos):
    with patch.object(finding, "_weights", lambda: weights):
        return score_photos(partial(cg.find_groups, min_score=0), photos)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    labelled = shape_photos(arguments.shapes)
    photos = [*labelled, *drawn_photos()]
    examples = gather(photos, {"screening": [], "scoring": []}, False)
    if arguments.write:
        weights, names = fit_both(photos, examples), _core.cue_names()
        named = {r: dict(zip([*names[r], "bias"], weights[r], strict=True)) for r in weights}
        finding.WEIGHTS_FILE.write_text(json.dumps(named, indent=2) + "\n")
        return
    scores = []
    for name in sorted({photo.set for photo in labelled}):
        weights = fit_both(
            [p for p in photos if p.set != name], [e for e in examples if e.set != name]
        )
        scores.append(score := score_with(weights, [p for p in labelled if p.set == name]))
        print(f"{name:10} {score}", flush=True)
    print(
        "mean top {:.3f} wide {:.3f} iou {:.3f}".format(
            *np.mean([(s.top, s.wide, s.iou) for s in scores], axis=0)
        )
    )


if __name__ == "__main__":
    main()
