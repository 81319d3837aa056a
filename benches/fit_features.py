"""Fits the extended features' weights and makes the built-in examples, or scores them.

Usage: fit_features.py SCENES_FOLDER [--write]    (--write replaces the package's two files)

The scores come from weights that have not seen the photos that they are scored on.
"""

import argparse
import io
import json
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

import convexgroups as cg
from convexgroups import _core, features, model
from drawn_views import views
from score_scenes import score, tall_trees

NEIGHBOURS = 9
INVERSE_RIDGE = 0.15
DRAWN_A_CLASS, DRAWN_WEIGHT = 80, 0.3


def statistics(pictures):
    return np.array([cg.analyze_structure(picture)._arrays["statistics"] for picture in pictures])


class Scenes:
    def __init__(self, folder):
        self.folder = folder
        self.maps = {path.stem: json.loads(path.read_text()) for path in folder.glob("*.json")}
        three_classes = self.maps["tall-trees"] | self.maps["scenes15"] | self.maps["sun500-3class"]
        labels = self.maps["sun500"] | three_classes
        self.names = sorted(labels)
        self.labels = np.array([labels[name] for name in self.names])
        self.man_made = self.labels != "non-structure"
        self.is_sun = np.isin(self.names, list(self.maps["sun500"]))
        self.is_tree = np.isin(self.names, list(self.maps["tall-trees"]))
        self.is_exact = np.isin(self.names, list(three_classes)) | ~self.man_made
        """The others are known to be man-made, but not whether they are intermediate."""
        found = [cg.analyze_structure(folder / name) for name in self.names]
        self.paper = np.array([structure.features for structure in found])
        self.statistics = np.array([structure._arrays["statistics"] for structure in found])
        halves = (altered(self.photo(name))["half size"] for name in self.names)
        self.halved = statistics(halves)
        """They take part in the fit, so that a thumbnail gets the class of its photo."""
        pictures, labels = zip(*views(DRAWN_A_CLASS), strict=True)
        self.drawn, self.drawn_labels = statistics(pictures), np.array(labels)

    def photo(self, name):
        return Image.fromarray(cg.read_image(self.folder / name))

    def fit(self, rows):
        names = _core.statistic_names()
        mean, spread = self.statistics[rows].mean(axis=0), self.statistics[rows].std(axis=0)

        def axis(rows, drawn_rows, is_yes):
            answers = is_yes(self.labels)
            # Each answer from each source counts alike, however many photos it has.
            kinds = list(zip(self.is_sun[rows], answers[rows], strict=True))
            sizes = Counter(kinds)
            weights = np.array([len(kinds) / len(sizes) / sizes[kind] for kind in kinds])
            fitted = LogisticRegression(C=INVERSE_RIDGE).fit(
                (np.r_[self.statistics[rows], self.halved[rows], self.drawn[drawn_rows]] - mean)
                / spread,
                np.r_[answers[rows], answers[rows], is_yes(self.drawn_labels)[drawn_rows]],
                np.r_[weights, weights / 3, np.full(drawn_rows.sum(), DRAWN_WEIGHT)],
            )
            slopes = fitted.coef_[0] / spread
            values = np.r_[slopes, fitted.intercept_ - slopes @ mean].round(5).tolist()
            return dict(zip([*names, "bias"], values, strict=True))

        return {
            "man_made": axis(rows, self.drawn_labels != "", lambda label: label != "non-structure"),
            "built_up": axis(
                rows & self.man_made & self.is_exact,
                self.drawn_labels != "non-structure",
                lambda label: label == "structure",
            ),
            "spread": {name: round(spread[names.index(name)], 5) for name in features.PLAIN},
        }

    def extended(self, document):
        return np.array(list(map(features.Weights(document), self.statistics)))

    def examples(self, document, rows):
        rows = rows & self.is_exact
        drawn = np.array(list(map(features.Weights(document), self.drawn[::4])))
        vectors = np.r_[self.extended(document)[rows], drawn].round(3)
        return cg.Model(vectors, np.r_[self.labels[rows], self.drawn_labels[::4]], NEIGHBOURS)

    def report(self, title, vectors, sets=("scenes15", "sun500-3class", "sun500")):
        named = dict(zip(self.names, vectors, strict=True))
        scores = {name: score(named, self.maps[name]) for name in sets}
        if "scenes15" in sets:
            trees = {name: named[name] for name in self.maps["tall-trees"]}
            scores["tall trees"] = tall_trees(named, self.maps["scenes15"], trees)
        print(f"{title:34}", "  ".join(f"{name} {value:.1%}" for name, value in scores.items()))


def altered(photo):
    buffer = io.BytesIO()
    photo.save(buffer, "JPEG", quality=75)
    half = photo.resize((photo.width // 2, photo.height // 2), Image.Resampling.LANCZOS)
    return {"half size": half, "mirrored": ImageOps.mirror(photo), "JPEG": Image.open(buffer)}


def report(scenes):
    scenes.report("paper", scenes.paper)
    unseen, given = np.empty((len(scenes.names), len(features.NAMES["extended"]))), {}
    for _, tested in StratifiedKFold(10, shuffle=True, random_state=0).split(unseen, scenes.labels):
        rows = ~np.isin(np.arange(len(unseen)), tested)
        vectors = scenes.extended(document := scenes.fit(rows))
        unseen[tested] = vectors[tested]
        given |= zip(tested, scenes.examples(document, rows).predict(vectors[tested]), strict=True)
    scenes.report("extended, 10-fold", unseen)
    right = np.array([given[row] for row in range(len(unseen))]) == scenes.labels
    only_scenes15 = ~scenes.is_sun & ~scenes.is_tree
    vectors = scenes.extended(document := scenes.fit(only_scenes15))
    scenes.report("extended, fitted on scenes15", vectors, ("sun500-3class", "sun500"))
    scenes.report(
        "extended, fitted on sun500", scenes.extended(scenes.fit(scenes.is_sun)), ["scenes15"]
    )
    scenes.report("extended, as shipped (seen)", scenes.extended(scenes.fit(np.ones_like(right))))

    print(f"classify, 10-fold, three classes: {right[scenes.is_exact].mean():.1%}")
    man_made = scenes.examples(document, only_scenes15).predict(vectors) != "non-structure"
    share = (man_made == scenes.man_made)[scenes.is_sun].mean()
    print(f"classify, all from scenes15, man-made or not on sun500: {share:.1%}")
    same = Counter()
    for name, is_sun in zip(scenes.names, scenes.is_sun, strict=True):
        photo = scenes.photo(name)
        label = cg.classify(photo).label
        for change, other in altered(photo).items():
            same[change, is_sun] += cg.classify(other).label == label
    for (change, is_sun), count in same.items():
        share = count / (scenes.is_sun == is_sun).sum()
        print(f"same class, {change}, {'sun500' if is_sun else 'scenes15'}: {share:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    scenes = Scenes(arguments.scenes)
    if not arguments.write:
        return report(scenes)
    everything = np.ones(len(scenes.names), bool)
    document = scenes.fit(everything)
    features.WEIGHTS_FILE.write_text(json.dumps(document, indent=2) + "\n")
    scenes.examples(document, everything).save(model.EXAMPLES_FILE)


if __name__ == "__main__":
    main()
