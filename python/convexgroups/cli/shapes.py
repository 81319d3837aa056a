"""The commands `demo`, `find` and `segments`."""

import argparse
import json
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from .._batch import BAD_INPUT, describe
from .._text import printable
from ..cropping import crop
from ..drawing import draw
from ..exports import FORMATS, Target, document
from ..finding import DEFAULT_MIN_SCORE, find_groups
from ..groups import Groups
from ..reading import load
from ..segments import Segments, detect_segments
from .arguments import add_command, bounded, wrong_usage
from .output import Output, encoded
from .photos import Photos

EDITED_BY_HAND = ("labelme", "yolo")
"""People correct these files in place, so one that differs is not replaced unasked."""


def add_commands(commands: Any) -> None:
    parser = add_command(commands, demo)
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("convexgroups-demo"), metavar="FOLDER"
    )

    parser = add_command(commands, find, photos=True, cluster=True)
    add = parser.add_argument
    add("--sides", type=bounded(int, 3, 100), help="only polygons with this many sides")
    add(
        "--min-score",
        type=bounded(float, 0, 1),
        default=DEFAULT_MIN_SCORE,
        help="0 gives every candidate; default: %(default)s",
    )
    add("--min-area", type=bounded(float, 0), help="in pixels; a small one searches finer")
    add("--max-area", type=bounded(float, 0), help="in pixels")
    add("--limit", type=bounded(int, 0), help="at most this many shapes a photo")
    add("--mask", metavar="IMAGE", help="search only where this picture is not black")
    add("--no-border", action="store_true", help="leave out shapes that the border cuts off")
    add("--outermost", action="store_true", help="leave out shapes within other shapes")
    printed = parser.add_mutually_exclusive_group().add_argument
    printed("--json", action="store_true", help="print one line of JSON for each photo")
    printed("--count", action="store_true", help="print the number of outermost shapes")
    add("-o", "--output", type=Path, metavar="FOLDER", help="for overlays, or --format and --crops")
    add("--format", choices=FORMATS, help="write the shapes in this format")
    add("--label", default="shape", help="the class name in coco, yolo and labelme")
    add("--overwrite", action="store_true", help="replace yolo and labelme files that differ")
    add("--crops", action="store_true", help="write each shape, a quadrilateral flattened")
    add("--aspect", type=bounded(float, 1e-3, 1e3), help="a flattened crop's width over height")
    add("--margin", type=bounded(float, -1e6, 1e6), default=0, help="pixels round each crop")

    parser = add_command(commands, segments, photos=True)
    add = parser.add_argument
    add("--min-length", type=bounded(float, 0), default=argparse.SUPPRESS, help="in pixels")
    add("--json", action="store_true", help="print one line of JSON for each photo")
    add("-o", "--output", type=Path, metavar="FOLDER", help="write overlays there")


def demo(options: argparse.Namespace) -> int:
    """Find the shapes in a sample photo, and draw them."""
    # Importing scikit-learn would take longer than all the rest.
    package = find_spec("sklearn")
    if package is None or package.origin is None:
        raise ImportError("the sample photo comes with scikit-learn, which is not installed")
    photo = str(Path(package.origin).parent / "datasets" / "images" / "flower.jpg")
    groups = find_groups(photo, threads=options.threads)
    print(_table(groups))
    output = Output(options.output, Photos([photo]))
    print(f"wrote {printable(output.write_picture(photo, 'groups', draw(photo, groups)))}")
    return 0


def find(options: argparse.Namespace) -> int:
    """Find the convex shapes in photos."""
    if (options.format or options.crops) and not options.output:
        raise wrong_usage("--format and --crops need -o FOLDER")
    if options.max_area is not None and options.max_area < (options.min_area or 0):
        raise wrong_usage("--max-area is less than --min-area")
    settings = {
        n: getattr(options, n) for n in ("sides", "min_score", "min_area", "max_area", "limit")
    }
    settings["mask"] = load(options.mask) if options.mask else None
    settings["border"] = not options.no_border
    settings["outermost"] = options.outermost or options.count
    photos = Photos(options.photos, options.output)
    output = Output(options.output, photos) if options.output else None

    crops = {"aspect": options.aspect, "margin": options.margin} if options.crops else None
    work = partial(_find_in, settings, crops, bool(output and not (crops or options.format)))

    collected = []
    for path, (groups, pictures) in photos.run(work, options.threads, options.scheduler):
        groups.path = path
        try:
            if output:
                _write_own_files(output, groups, pictures, options)
        except BAD_INPUT as error:
            photos.fail(describe(error, path))
        if options.json:
            print(json.dumps(document(groups)))
        elif options.count:
            alone = options.photos == [path]
            print(len(groups) if alone else f"{len(groups)}\t{printable(path)}")
        else:
            print(_table(groups))
        if options.format and FORMATS[options.format].holds_many:
            collected.append(groups)
    if output and collected:
        chosen = FORMATS[options.format]
        name = "annotations" if options.format == "coco" else "shapes"
        text = chosen.text(collected, Target(output.root, options.label))
        output.write(output.folder / f"{name}{chosen.suffix}", text.encode())
    if output and options.format == "yolo" and not (output.folder / "data.yaml").exists():
        names = json.dumps([options.label], ensure_ascii=False)
        text = f"train: images\nval: images\nnames: {names}\n"
        output.write(output.folder / "data.yaml", text.encode())
    return int(photos.failed)


def _find_in(
    settings: dict[str, Any], crops: dict[str, Any] | None, overlay: bool, path: str, threads: int
) -> tuple[Groups, list[tuple[str, bytes]]]:
    """A photo's shapes, and the pictures asked for. It writes nothing, so it can run elsewhere."""
    photo = load(path) if overlay or crops else path
    groups = find_groups(photo, threads=threads, **settings)
    pictures = [encoded(path, "groups", draw(photo, groups))] if overlay else []
    for rank, group in enumerate(groups if crops else (), 1):
        pictures.append(encoded(path, f"crop{rank}", crop(photo, group, **crops or {})))
    return groups, pictures


def _write_own_files(
    output: Output, groups: Groups, pictures: list[tuple[str, bytes]], options: argparse.Namespace
) -> None:
    photo = str(groups.path)
    for ending, data in pictures:
        output.write(output.path(photo, ending), data)
    if not options.format or (chosen := FORMATS[options.format]).holds_many:
        return
    # LabelMe needs the plain name, and our JSON must not take it.
    ending = ".groups.json" if options.format == "json" else chosen.suffix
    path = output.path(photo, ending, "labels" if options.format == "yolo" else "")
    data = chosen.text([groups], Target(path.parent, options.label)).encode()
    is_guarded = options.format in EDITED_BY_HAND and not options.overwrite
    if is_guarded and path.exists() and path.read_bytes() != data:
        raise ValueError(f"{path} holds other labels; --overwrite replaces them")
    output.write(path, data)


def _table(groups: Groups) -> str:
    lines = [f"{printable(groups.path)}: {len(groups)} shape{'s' * (len(groups) != 1)}"]
    for rank, group in enumerate(groups, 1):
        count = len(group.vertices)
        corners = " ".join(f"({x:.1f}, {y:.1f})" for x, y in group.vertices[:4])
        place = (
            f"corners {corners}"
            if count <= 4
            else "centre ({:.1f}, {:.1f})".format(*group.centroid)
        )
        lines.append(
            f"{rank:4}  score {group.score:.2f}  area {group.area:8.0f}  {count:2} sides  {place}"
            + "  on the border" * group.on_border
        )
    return "\n".join(lines)


def segments(options: argparse.Namespace) -> int:
    """Detect the line segments in photos."""
    settings = {name: value for name, value in vars(options).items() if name == "min_length"}
    photos = Photos(options.photos, options.output)
    output = Output(options.output, photos) if options.output else None

    def work(path: str, threads: int) -> Segments:
        photo = load(path) if output else path
        found = detect_segments(photo, threads=threads, **settings)
        if output:
            output.write_picture(path, "segments", draw(photo, found))
        return found

    for path, found in photos.run(work, options.threads):
        if options.json:
            width, height = found._frame()
            rows, strengths = np.round(found, 2).tolist(), found.strengths.round(1).tolist()
            photo = {"path": path, "width": width, "height": height}
            print(json.dumps({**photo, "segments": rows, "strengths": strengths}))
        else:
            print(f"{printable(path)}: {len(found)} segments")
    return int(photos.failed)
