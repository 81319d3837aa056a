"""The commands `index` and `search`."""

import argparse
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._files import write_atomically
from .._text import printable
from ..index import Index, Report
from ..model import RANKINGS, as_model
from .arguments import add_command, bounded
from .console import complain, progress
from .output import refuse_inputs


def add_commands(commands: Any) -> None:
    add = add_command(commands, index, photos=True, cluster=True).add_argument
    add("--db", type=Path, required=True, metavar="FILE", help="made if it does not exist")
    add("--forget", action="store_true", help="take these folders or files out of the index")

    parser = add_command(commands, search)
    add = parser.add_argument
    add("--db", type=Path, required=True, metavar="FILE", help="from `index`")
    wanted = parser.add_mutually_exclusive_group(required=True).add_argument
    wanted("--class", dest="label", help="structure, intermediate, non-structure, or your model's")
    wanted("--like", metavar="PHOTO", help="the photos most like this one")
    add("--model", help="from `train`; default: the built-in examples")
    add(
        "--by",
        choices=RANKINGS,
        default=RANKINGS[0],
        help="rank a class's photos by its centre, or all by its examples; default: %(default)s",
    )
    add("--limit", type=bounded(int, 0), default=25, help="default: %(default)s")
    printed = parser.add_mutually_exclusive_group().add_argument
    printed("--json", action="store_true", help="print one line of JSON for each match")
    printed("-0", "--null", action="store_true", help="end each path with NUL, for xargs -0")
    add("--html", type=Path, metavar="FILE", help="also write a page of thumbnails")


def index(options: argparse.Namespace) -> int:
    """Add photos to an index, or bring it up to date."""
    # A mistyped folder should not leave a new, empty index behind.
    if not (options.db.exists() or any(map(os.path.exists, options.photos))):
        Path(options.photos[0]).stat()
    with Index(options.db, create=not options.forget) as store, progress(None) as advance:
        if options.forget:
            print(f"{store.remove(options.photos)} removed; {len(store)} photos in the index")
            return 0
        latest, named = Report(), 0

        def on_progress(report: Report) -> None:
            nonlocal latest, named
            for message in report.errors[named:]:
                complain(message)
            latest, named = report, len(report.errors)
            advance(report.added + report.unchanged + named)

        # A missing path has been named by then.
        with suppress(FileNotFoundError):
            latest = store.add(
                options.photos,
                threads=options.threads,
                scheduler=options.scheduler,
                on_progress=on_progress,
            )
        total = len(store)
    print(
        f"{latest.added} added, {latest.unchanged} unchanged, {latest.removed} removed,"
        f" {named} failed; {total} photos in the index"
    )
    return int(named > 0)


def search(options: argparse.Namespace) -> int:
    """List the photos of an index that best match a class or a photo."""
    if options.html:
        refuse_inputs(options.html, [options.db, options.model, options.like])
    with Index(options.db, create=False) as store:
        if options.like is not None:
            title = f"Photos like {Path(options.like).name}"
            found = store.similar(options.like, limit=options.limit, model=options.model)
        else:
            title, model = f"Best matches for {options.label}", as_model(options.model)
            # A model from Python may have numbers for labels.
            label = {str(c): c for c in model.classes.tolist()}.get(options.label, options.label)
            found = store.retrieve(label, limit=options.limit, model=model, by=options.by)
    if options.html:
        from ..gallery import gallery

        page = gallery(title, found, store.settings, options.threads)
        write_atomically(options.html, page.encode())
    for match in found:
        path = str(match.path)
        if options.json:
            print(json.dumps({"path": path, "distance": match.distance, "label": match.label}))
        elif options.null:
            sys.stdout.buffer.write(os.fsencode(path) + b"\0")
        elif sys.stdout.isatty() or "\n" in path or "\r" in path:
            # A line break would make one name pass for two.
            print(printable(path), flush=True)
        else:
            sys.stdout.buffer.write(os.fsencode(path) + b"\n")
    return 0
