"""The commands `structure`, `train` and `evaluate`."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import evaluation
from .._text import csv_text, printable
from ..drawing import draw
from ..features import NAMES, Settings, feature_names, features_of
from ..model import Classification, Model, as_model, classify
from ..segments import Floats
from ..structure import KEY_LAYERS, LAYERS
from .arguments import add_command, bounded
from .console import complain
from .output import Output, refuse_inputs
from .photos import Photos


def add_commands(commands: Any) -> None:
    parser = add_command(commands, structure, photos=True)
    add = parser.add_argument
    add("--model", help="from `train`; default: the built-in examples")
    printed = parser.add_mutually_exclusive_group().add_argument
    printed("--json", action="store_true", help="print one line of JSON for each photo")
    printed("--csv", action="store_true", help="print a table of class, features and counts")
    add("-o", "--output", type=Path, metavar="FOLDER", help="write overlays there")
    add("--layer", action="append", choices=LAYERS, help="draw this; may be repeated")

    trainer, evaluator = add_command(commands, train), add_command(commands, evaluate)
    for add in (trainer.add_argument, evaluator.add_argument):
        add("folder", type=Path, metavar="FOLDER", help="with one sub-folder of photos a class")
        add("--kind", choices=NAMES, default="extended", help="of features; default: %(default)s")
        add("-k", "--neighbors", type=bounded(int, 1), default=1, help="default: %(default)s")
    trainer.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    add = evaluator.add_argument
    add(
        "--per-class",
        type=bounded(int, 1),
        help="training photos a class; default: 10, or half of the smallest class",
    )
    add("--seed", type=bounded(int, 0), default=0, help="picks the training photos")


def structure(options: argparse.Namespace) -> int:
    """Tell photos of man-made structure from nature."""
    model, photos = as_model(options.model), Photos(options.photos, options.output)
    output = Output(options.output, photos) if options.output else None

    def work(path: str, threads: int) -> Classification:
        result = classify(path, model=model, threads=threads)
        if output:
            picture = draw(path, result.structure, layers=options.layer or KEY_LAYERS)
            output.write_picture(path, "structure", picture)
        return result

    for place, (path, result) in enumerate(photos.run(work, options.threads)):
        paper = dict(zip(feature_names("paper"), result.structure.features.tolist(), strict=True))
        counts = result.structure.counts
        if options.json:
            record = {"path": path, "label": result.label, "probabilities": result.probabilities}
            print(json.dumps({**record, "features": list(paper.values()), "counts": counts}))
        elif options.csv:
            header = ["path", "label", *(f"share_in_{name}" for name in paper), *counts]
            row = [path, result.label, *(round(v, 6) for v in paper.values()), *counts.values()]
            print(csv_text([row] if place else [header, row]), end="")
        else:
            print(
                "{}: {}  (of {} lines, {:.0%} in Ls, {:.0%} in Us, {:.0%} in groups)".format(
                    *map(printable, (path, result.label)), counts["retained_lines"], *paper.values()
                )
            )
    return int(photos.failed)


def _labelled(options: argparse.Namespace) -> tuple[Photos, Floats, NDArray[np.str_]]:
    """The photos of each sub-folder, their features and their labels."""
    folders = sorted(f for f in options.folder.iterdir() if f.is_dir() and f.name[0] != ".")
    if len(folders) < 2:
        raise ValueError(f"{options.folder} needs a sub-folder for each of two or more classes")
    photos, settings = Photos([str(folder) for folder in folders]), Settings()

    def work(path: str, threads: int) -> Floats:
        return features_of(settings.measure(path, threads), options.kind)

    rows = dict(photos.run(work, options.threads))
    labels = [Path(path).relative_to(options.folder).parts[0] for path in rows]
    for folder in folders:
        if folder.name not in labels:
            raise ValueError(f"the class {folder.name!r} has no readable photo")
    return photos, np.array(list(rows.values())), np.array(labels)


def train(options: argparse.Namespace) -> int:
    """Learn your own classes from example photos."""
    photos, features, labels = _labelled(options)
    model = Model(features, labels, options.neighbors, options.kind)
    refuse_inputs(options.output, photos.paths)
    model.save(options.output)
    print(f"wrote {printable(options.output)}: {len(labels)} photos, {len(model.classes)} classes")
    return int(photos.failed)


def evaluate(options: argparse.Namespace) -> int:
    """Train on a few photos of each class, and score the rest as the paper does."""
    photos, features, labels = _labelled(options)
    classes, sizes = np.unique(labels, return_counts=True)
    count = options.per_class or (10 if sizes.min() > 10 else max(1, sizes.min() // 2))
    if sizes.min() <= count:
        raise ValueError(
            f"the class {classes.tolist()[sizes.argmin()]!r} has {sizes.min()} photos;"
            f" it needs more than the {count} for training"
        )
    if not options.per_class and count != 10:
        complain(f"a class is small, so {count} photos of each are used for training")
    random, chosen = np.random.default_rng(options.seed), np.zeros(len(labels), bool)
    for label in classes:
        chosen[random.choice(np.flatnonzero(labels == label), count, replace=False)] = True
    model = Model(features[chosen], labels[chosen], options.neighbors, options.kind)
    print(evaluation.evaluate(model, features[~chosen], labels[~chosen]).tables())
    return int(photos.failed)
