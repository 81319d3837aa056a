"""The speed benchmark's table for `Index`."""

import os
import sqlite3
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import convexgroups as cg
from measuring import extra_megabytes, milliseconds, print_table
from speed_inputs import decode


def add_afresh(photos, threads):
    with tempfile.TemporaryDirectory() as folder, cg.Index(f"{folder}/new.db") as fresh:
        fresh.add(photos, threads=threads)


def linked(folder, originals, count):
    """`count` names for the `originals`, a thousand to a sub-folder."""
    for number in range(count):
        path = folder / str(number // 1000) / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.hardlink_to(originals[number % len(originals)])
    return folder


def list_and_stat(folder):
    for entry in os.scandir(folder):
        list_and_stat(entry) if entry.is_dir() else entry.stat()


def fill(path, count):
    """Adds rows up to `count`, with the features of those that are there, a little changed."""
    with closing(sqlite3.connect(path)) as db, db:
        blobs = [blob for (blob,) in db.execute("SELECT features FROM photos")]
        own = np.frombuffer(b"".join(blobs), "<f4").reshape(len(blobs), -1)
        rows = np.resize(own, (count - len(own), own.shape[1]))
        rows += np.random.default_rng(0).normal(0, 0.05, rows.shape)
        db.executemany(
            "INSERT INTO photos (folder, name, size, modified, features) VALUES (1, ?, 1, 1, ?)",
            ((b"more%d.jpg" % number, row.tobytes()) for number, row in enumerate(rows)),
        )


def fetch(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT id, features FROM photos").fetchall()


def rows(inputs, folder, sizes):
    def compared(name, ours, against, other):
        own, theirs = milliseconds([lambda _: ours(), lambda _: other()], [None])[:, 0]
        return name, own, against, theirs, own / theirs

    large = inputs.write_jpegs(folder / "large", 32)
    one, two = (partial(add_afresh, large, threads) for threads in (1, 2))
    decode_all = lambda: list(map(decode, large.iterdir()))  # noqa: E731
    yield compared("Indexing 32 JPEGs of 12 MP", one, "decoding them", decode_all)
    yield compared("The same on two threads", two, "one thread", one)

    originals = [folder / f"{number}.jpg" for number in range(len(inputs.small))]
    for path, photo in zip(originals, inputs.small, strict=True):
        Image.fromarray(photo).reduce(2).save(path)
    path = folder / "many.db"
    for count in (10_000, 100_000):
        many = linked(folder / str(count), originals, count)
        path.unlink(missing_ok=True)
        adding = f"cg.Index({str(path)!r}).add({str(many)!r})"
        sizes.append((f"Indexing {count:,} photos", extra_megabytes("", adding)))
    with cg.Index(path) as opened:
        again, floor = partial(opened.add, many), partial(list_and_stat, many)
        yield compared("100,000 unchanged files", again, "list and stat", floor)
        fill(path, 1_000_000)
        for name, query in (
            ("`retrieve`", partial(opened.retrieve, "structure")),
            ('`retrieve`, `by="examples"`', partial(opened.retrieve, "structure", by="examples")),
            ("`similar`", partial(opened.similar, originals[0])),
        ):
            yield compared(f"{name}, 1,000,000 rows", query, "fetching them", partial(fetch, path))
    querying = f"cg.Index({str(path)!r}).retrieve('structure')"
    sizes.append(("A query on 1,000,000 rows", extra_megabytes("", querying)))
    sizes.append(("The file of 1,000,000 rows", path.stat().st_size / 1e6))


def index(inputs):
    sizes = []
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Job", "ms", "Against", "Its ms", "Ratio"], rows(inputs, Path(folder), sizes))
    print_table(["Size", "MB"], sizes)
