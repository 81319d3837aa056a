"""Estrada and Jepson's Figures 2, 3 and 7, and the search on drawn polygons.

Usage: paper_figures.py DATA    (DATA holds lines/york)
"""

import argparse
from pathlib import Path

import numpy as np

import convexgroups as cg
from drawn_segments import scene
from measuring import print_table
from photo_sets import line_sets, photos_in
from score_shapes import score_set

COVERAGE_BUDGET = 10**9
FLAT = cg.Affinity(sigma_gap=200, sigma_tail=200, k_uncertainty=200)


def figure_seven(sets):
    for name, (_, lines) in sets.items():
        ours = cg.group_segments(lines).stats
        baseline = cg.group_by_coverage(lines, min_coverage=0.9, max_nodes=COVERAGE_BUDGET).stats
        ratio = f"{'' if baseline.complete else 'over '}{baseline.nodes / ours.nodes:,.0f}"
        yield name, ours.nodes, ours.distinct, baseline.nodes, baseline.distinct, ratio


def figures_two_and_three(sets):
    for name, affinity in (("default", cg.Affinity()), ("all three at 200", FLAT)):
        tables = [cg.normalised_affinities(lines, affinity=affinity) for _, lines in sets.values()]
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
    sets = line_sets(photos_in(parser.parse_args().data / "lines" / "york"))
    print_table(["Clutter", "Polygons among the first n + 2"], drawn_polygons())
    header = ["Affinity times K", "Peak", "Above 1.5", "99.9th percentile"]
    print_table(header, figures_two_and_three(sets))
    header = ["Photo", "Nodes", "Groups", "Coverage: nodes", "Coverage: groups", "Ratio of nodes"]
    print_table(header, figure_seven(sets))


if __name__ == "__main__":
    main()
