"""Times every function and command beside its peer, in one run.

Usage: speed.py DATA [TABLE ...]    (DATA holds lines/york, lines/large and shapes)

A time is the best of a few tries, averaged over the inputs, on one thread unless a row says more.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import convexgroups as cg
from line_peers import edge_drawing, lsd
from measuring import extra_megabytes, milliseconds, print_table
from photo_sets import grey, line_sets
from shape_peers import sweep
from speed_inputs import KINDS, Inputs
from speed_of_calls import other_calls
from speed_of_commands import commands
from speed_of_index import index

detect = partial(cg.detect_segments, threads=1)
find = partial(cg.find_groups, threads=1)
group = partial(cg.group_segments, threads=1)
VERSUS = ["ms", "Peer", "Its ms", "Times faster"]


def versus(ours, name, peer, inputs):
    own, other = milliseconds([ours, peer], inputs).mean(axis=1)
    return own, name, other, other / own


def peers(inputs):
    def rows():
        for name, photos in (("640x480", inputs.small_grey), ("1.5 to 12 MP", inputs.large_grey)):
            yield f"`detect_segments`, {name}", *versus(detect, "EdgeDrawing", edge_drawing, photos)
        for name, photos in (("labelled photos", inputs.labelled), ("1.5 to 12 MP", inputs.large)):
            yield f"`find_groups`, {name}", *versus(find, "sweep", sweep, photos)
        every = partial(find, min_score=0)
        yield "`find_groups`, `min_score=0`", *versus(every, "sweep", sweep, inputs.labelled)
        features = cg.StructureFeatures(threads=1).transform
        yield (
            "Structure features, 512 px",
            *versus(lambda p: features([p]), "LSD", lsd, inputs.grey_512),
        )
        own, *rest = versus(features, "LSD", lambda ps: list(map(lsd, ps)), [inputs.grey_512])
        count = len(inputs.grey_512)
        yield "The same, many photos a call", own / count, rest[0], rest[1] / count, rest[2]
        sets = line_sets(inputs.small_grey)
        rivals = lambda s: group(s[1]), "EdgeDrawing", lambda s: edge_drawing(s[0])
        yield "`group_segments`, 800 segments", *versus(*rivals, sets)

    print_table(["Call", *VERSUS], rows())


def kinds(inputs):
    """The ratio to the peer on each kind and size of input, and the distance to the floor."""

    def rows():
        for size in ((64, 48), (256, 192), (640, 480), (4000, 3000), (8000, 6000)):
            for kind in KINDS:
                colour, repeats = inputs.of_kind(kind, size), 5 if size[0] < 1000 else 2
                # With its own output, the floor would mostly measure the allocator.
                dx, dy = np.ones((2, size[1], size[0]), np.int16)
                detectors = [detect, edge_drawing, partial(cv2.spatialGradient, dx=dx, dy=dy)]
                lines = milliseconds(detectors, [grey(colour)], repeats)[:, 0]
                shapes = milliseconds([find, sweep], [colour], repeats)[:, 0]
                name = "{}, {}x{}".format(kind, *size)
                yield (
                    *(name, lines[0], lines[1] / lines[0], lines[0] / lines[2]),
                    *(shapes[0], shapes[1] / shapes[0]),
                )

    header = ["`detect_segments` ms", "Times faster", "Sobel passes", "`find_groups` ms"]
    print_table(["Input", *header, "Times faster"], rows())


def two_threads(inputs):
    def gain(work, given):
        one, two = milliseconds([partial(work, threads=n) for n in (1, 2)], given, 5).mean(axis=1)
        return one, two, one / two

    def batch(photos, threads):
        return cg.StructureFeatures(threads=threads).transform(photos)

    rows = [
        ("Structure features of 51 files", *gain(batch, [inputs.small_files])),
        ("One 12 MP `detect_segments`", *gain(cg.detect_segments, inputs.twelve_megapixels)),
        ("One `find_groups`", *gain(cg.find_groups, inputs.labelled[::3])),
    ]
    print_table(["Job", "One thread, ms", "Two", "Gain"], rows)


def growth(inputs):
    """Ten times the input is ten copies of it, so that the density stays."""
    tile = inputs.large[0][:1000, :1200]
    lines = np.asarray(detect(tile))
    shifts = [np.tile((x * 1200, y * 1000), 2) for x in range(5) for y in range(2)]
    pictures = [np.ascontiguousarray(tile), np.tile(tile, (2, 5, 1))]
    line_lists = [lines, np.concatenate([lines + shift for shift in shifts])]

    def rows(folder):
        for call, pair in (
            ("detect_segments", pictures),
            ("find_groups", pictures),
            ("fold_lines", line_lists),
            ("group_segments", line_lists),
            ("analyze_structure", line_lists),
        ):
            options = {} if call == "fold_lines" else {"threads": 1}
            times = milliseconds([partial(getattr(cg, call), **options)], pair, 7)[0]
            yield (
                f"`{call}`",
                *times,
                times[1] / times[0],
                *(memory(folder, call, options, p) for p in pair),
            )

    def memory(folder, call, options, given):
        np.save(path := f"{folder}/input.npy", given)
        return extra_megabytes(f"given = np.load({path!r})", f"cg.{call}(given, **{options})")

    with tempfile.TemporaryDirectory() as folder:
        print_table(["Call", "ms", "Tenfold: ms", "Ratio", "MB", "Tenfold: MB"], rows(folder))
        huge = memory(folder, "detect_segments", {}, inputs.of_kind("photo", (8000, 6000)))
    usual = [*inputs.small, *(inputs.of_kind(kind, (640, 480)) for kind in KINDS)]
    times = milliseconds([find], usual)[0]
    figures = [
        ("`detect_segments` at 48 MP, bytes a pixel beyond its input", huge / 48),
        ("`find_groups` at 640x480, slowest over median", times.max() / np.median(times)),
    ]
    print_table(["Measure", "Figure"], figures)


TABLES = {
    table.__name__: table
    for table in (peers, kinds, two_threads, growth, other_calls, commands, index)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    inputs = Inputs(arguments.data)
    for name in arguments.tables or TABLES:
        TABLES[name](inputs)


if __name__ == "__main__":
    main()
