"""Estrada and Jepson's Figures 2, 3 and 7, and the search on drawn polygons.

Usage: paper_figures.py DATA    (DATA holds lines/york)
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import convexgroups as cg
from drawn_segments import fuzzy_contours, scene
from measuring import print_table
from photo_sets import line_sets, photos_in
from score_shapes import score_set

COVERAGE_BUDGET = 10**8
FLAT = cg.Affinity(sigma_gap=200, sigma_tail=200, k_uncertainty=200)


def figure_seven(sets):
    drawn = list(map(fuzzy_contours, range(5)))
    baseline = partial(cg.group_by_coverage, max_nodes=COVERAGE_BUDGET)
    searches = {
        "`group_segments`": cg.group_segments,
        "coverage 0.9": partial(baseline, min_coverage=0.9),
        "coverage 0.8": partial(baseline, min_coverage=0.8),
    }
    for name, line_lists in ((f"{len(sets)} photos", sets), ("5 drawn, fuzzy", drawn)):
        for method, search in searches.items():
            stats = [search(lines).stats for lines in line_lists]
            nodes, groups = np.median([(s.nodes, s.distinct) for s in stats], axis=0).astype(int)
            yield name, method, nodes, groups, sum(not s.complete for s in stats)


def figures_two_and_three(sets):
    for name, affinity in (("default", cg.Affinity()), ("all three at 200", FLAT)):
        tables = [cg.normalised_affinities(lines, affinity=affinity) for lines in sets]
        values = np.concatenate(tables).ravel() * affinity.k
        counts, edges = np.histogram(values, np.arange(0, 5, 0.05))
        peak = edges[counts.argmax()] + 0.025
        yield name, peak, f"{np.mean(values > 1.5):.1%}", np.quantile(values, 0.999)


def drawn_polygons():
    for name, opaque in (("runs over them", False), ("lies behind them", True)):
        scenes = {seed: scene(seed, opaque=opaque) for seed in range(200, 300)}
        found = {s: [g.vertices for g in cg.group_segments(c[0])] for s, c in scenes.items()}
        yield name, score_set(found, {seed: truth for seed, (_, truth) in scenes.items()}).top


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    photos = photos_in(parser.parse_args().data / "lines" / "york")
    sets = [lines for _, lines in line_sets(photos.values())]
    print_table(["Clutter", "Polygons among the first n + 2"], drawn_polygons())
    header = ["Affinity times K", "Peak", "Above 1.5", "99.9th percentile"]
    print_table(header, figures_two_and_three(sets))
    header = ["Line sets", "Search", "Median nodes", "Distinct groups", "Out of budget"]
    print_table(header, figure_seven(sets))


if __name__ == "__main__":
    main()
