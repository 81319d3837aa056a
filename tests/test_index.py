import json
import os
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import convexgroups as cg
from convexgroups.index import store
from pictures import collection, facade, foliage, index_rows, many_links, save

STORED = Path(__file__).parent / "stored"
INDEX = [sys.executable, "-m", "convexgroups", "index"]


@pytest.fixture
def photos(tmp_path):
    collection(tmp_path / "photos")
    return tmp_path / "photos"


@pytest.fixture
def index(tmp_path, photos):
    with cg.Index(tmp_path / "photos.db") as index:
        assert index.add(photos).added == len(index) == 12
        yield index


def summary(report):
    return report.added, report.unchanged, report.removed, len(report.errors)


def test_search_by_class_likeness_and_own_model(index, photos):
    found = index.retrieve("structure")
    assert sorted(m.path for m in found) == sorted(map(str, photos.glob("built/*")))
    first = index.similar(photos / "wild/3.jpg", limit=2)[0]
    assert (first.path, first.distance, first.label) == (
        str(photos / "wild/3.jpg"),
        0,
        "non-structure",
    )
    own = cg.StructureClassifier(kind="paper").fit([facade(9), foliage(9)], [1, 2])
    assert {Path(m.path).parent.name for m in index.retrieve(2, model=own)} == {"wild"}
    assert index.retrieve("structure", limit=0) == []
    with pytest.raises(ValueError, match="no class 'roofs'"):
        index.retrieve("roofs")


@pytest.mark.parametrize("limit", [1, 25, 700, None])
def test_queries_give_the_brute_force_answer(tmp_path, monkeypatch, limit):
    rng = np.random.default_rng(0)
    table = np.tile(rng.random((1000, store.WIDTH), np.float32), (2, 1))
    rows = [store.Row(f"/p/{n}", 1, 1, row.tobytes(), None) for n, row in enumerate(table)]
    examples, labels, features = rng.random((30, 18)), np.arange(30) % 3, table[:, 3:]
    monkeypatch.setattr(store, "BLOCK_ROWS", 128)
    with cg.Index(tmp_path / "i.db") as index:
        index._store.write(rows, {})

        def check(found, distances):
            order = distances.argsort(kind="stable")[: np.isfinite(distances).sum()][:limit]
            assert [match.path for match in found] == [f"/p/{n}" for n in order]
            assert np.allclose([match.distance for match in found], distances[order])

        model, own = cg.Model(examples, labels), examples[labels == 1]
        is_classed_so = labels[cdist(features, examples).argmin(axis=1)] == 1
        to_centre = np.where(is_classed_so, cdist(features, [own.mean(axis=0)])[:, 0], np.inf)
        check(index.retrieve(1, limit=limit, model=model), to_centre)
        check(
            index.retrieve(1, limit=limit, model=model, by="examples"), cdist(features, own).min(1)
        )
        target = cg.StructureFeatures().transform([facade(0)])
        check(index.similar(facade(0), limit=limit), cdist(features, target)[:, 0])


def test_a_second_run_reads_only_what_changed(index, photos, monkeypatch):
    monkeypatch.chdir(photos / "wild")
    assert summary(index.add("..")) == (0, 12, 0, 0)
    save(photos / "wild/0.jpg", facade(7))
    save(photos / "new/deep/a.PNG", facade(8))
    (photos / "wild/1.jpg").unlink()
    shutil.rmtree(photos / "built")
    assert summary(index.add(photos)) == (2, 4, 7, 0)
    assert {Path(m.path).name for m in index.retrieve("structure")} == {"0.jpg", "a.PNG"}
    (photos / "new/deep/a.PNG").unlink()
    assert summary(index.add(photos)) == (0, 5, 1, 0)


def test_a_folder_does_not_touch_its_namesakes(index, photos):
    index.add(save(photos.with_name("photos2") / "a.jpg"), save(photos / ".hidden.jpg"))
    assert summary(index.add(photos)) == (0, 12, 0, 0) and len(index) == 14
    assert index.remove(photos / "wild", photos / "built/0.jpg") == 7 and len(index) == 7


@pytest.mark.parametrize("drive", ["", "wild"])
def test_a_missing_drive_keeps_its_photos(index, photos, tmp_path, drive):
    (photos / drive).rename(tmp_path / "away")
    with pytest.raises(FileNotFoundError):
        index.add(photos / drive)
    (photos / drive).mkdir()
    assert "photos are kept" in index.add(photos).errors[0] and len(index) == 12
    (photos / drive).rmdir()
    (tmp_path / "away").rename(photos / drive)
    assert summary(index.add(photos)) == (0, 12, 0, 0)


def test_a_link_to_a_missing_drive_keeps_its_photos(index, photos, tmp_path):
    (photos / "link").symlink_to(save(tmp_path / "drive/a.jpg").parent)
    assert index.add(photos).added == 1
    shutil.rmtree(tmp_path / "drive")
    assert summary(index.add(photos)) == (0, 12, 0, 1) and len(index) == 13
    (photos / "link").unlink()
    assert summary(index.add(photos)) == (0, 12, 1, 0)


def test_bad_files_links_and_odd_names(index, photos):
    odd = [
        photos / name
        for name in ("';DROP TABLE photos;--.jpg", "a\nb%.jpg", os.fsdecode(b"\xff.jpg"))
    ]
    for path in [*odd, photos / ".trash/a.jpg"]:
        save(path, facade(0))
    save(photos.parent / "outside.jpg")
    (photos / "bad.jpg").write_text("no photo")
    os.mkfifo(photos / "pipe.jpg")
    for name, target in (("loop", photos), ("up", photos.parent), ("self", "self")):
        (photos / name).symlink_to(target)
    assert summary(index.add(photos)) == (3, 12, 0, 2)
    assert summary(index.add(photos)) == (0, 15, 0, 2)
    assert "not an image" in index.errors()[str(photos / "bad.jpg")]
    assert set(map(str, odd)) < {match.path for match in index.retrieve("structure")}
    save(photos / "bad.jpg")
    assert summary(index.add(photos)) == (1, 15, 0, 1)


def test_other_files_are_refused_and_left_untouched(tmp_path):
    def database(name, *statements):
        with closing(sqlite3.connect(tmp_path / name)) as db, db:
            for statement in statements:
                db.execute(statement)

    database("foreign", "PRAGMA journal_mode = WAL", "CREATE TABLE photos (a)")
    (tmp_path / "text").write_text("my notes " * 50)
    (tmp_path / "byte").write_text("x")
    for name in ("newer", "other"):
        shutil.copy(STORED / "index-1.db", tmp_path / name)
    database("newer", "PRAGMA user_version = 2")
    database("other", "UPDATE settings SET features = json_set(features, '$.revision', 9)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        cause = {"newer": "version is 2", "other": "revision 9"}.get(
            path.name, "not a convexgroups"
        )
        with pytest.raises(ValueError, match=f"{path.name}.*{cause}"):
            cg.Index(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_features_made_in_different_ways_are_not_mixed(index, tmp_path):
    with pytest.raises(ValueError, match="other settings"):
        cg.Index(tmp_path / "photos.db", working_side=300)
    other = cg.StructureClassifier(working_side=300).fit([facade(0), foliage(0)], [1, 2])
    with pytest.raises(ValueError, match="different settings"):
        index.retrieve(1, model=other)


def test_a_stored_index_opens_whole(tmp_path):
    with cg.Index(shutil.copy(STORED / "index-1.db", tmp_path)) as index:
        assert len(index) == 2 and list(index.errors()) == ["/photos/bad.jpg"]
        assert [match.path for match in index.retrieve("structure")] == ["/photos/facade.png"]
        first = index.similar(foliage(0))[0]
        assert first.path == "/photos/föliage.png" and first.distance < 0.02


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """A folder of many photos, and the rows of an undisturbed index of it."""
    folder = many_links(tmp_path_factory.mktemp("crowd"), 1500)
    with cg.Index(folder / ".db") as index:
        index.add(folder)
    return folder, index_rows(folder / ".db")


def test_being_killed_at_any_moment_loses_nothing_committed(tmp_path, crowd):
    (folder, expected), db, moments = crowd, tmp_path / "i.db", random.Random(0)
    # With a commit for each photo, many of the kills fall within one.
    code = (
        "import sys, convexgroups as cg, convexgroups.index.update as update;"
        "update.COMMIT_SECONDS = 0; print(flush=True);"
        "cg.Index(sys.argv[1]).add(sys.argv[2])"
    )
    sizes = []
    for turn in range(20):
        with subprocess.Popen(
            [sys.executable, "-c", code, db, folder], stdout=subprocess.PIPE
        ) as run:
            run.stdout.readline()
            time.sleep(moments.uniform(0, 0.005 * turn))
            run.kill()
        with cg.Index(db) as index:
            sizes.append(len(index))
        assert set(index_rows(db)) <= set(expected)
    assert sizes == sorted(sizes)
    subprocess.run([*INDEX, folder, "--db", db], check=True)
    assert index_rows(db) == expected


def test_a_full_disk_leaves_the_index_whole(tmp_path, crowd):
    (folder, expected), db = crowd, tmp_path / "i.db"
    done = subprocess.run(
        [*INDEX, folder, "--db", db],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and done.stderr.startswith(f"convexgroups: {db}: ")
    assert set(index_rows(db)) < set(expected)
    subprocess.run([*INDEX, folder, "--db", db], check=True)
    assert index_rows(db) == expected


def test_two_indexers_and_a_reader(tmp_path, crowd):
    (folder, expected), db = crowd, tmp_path / "i.db"
    runs = [subprocess.Popen([*INDEX, folder, "--db", db, "--threads", "1"]) for _ in range(2)]
    while any(run.poll() is None for run in runs):
        with cg.Index(db) as index:
            assert all(match.label == "structure" for match in index.retrieve("structure"))
        time.sleep(0.02)
    assert [run.returncode for run in runs] == [0, 0] and index_rows(db) == expected


def test_the_commands(command, photos, tmp_path):
    command("search", "--db", "i.db", "--class", "structure", status=1)
    command("index", "typo", "--db", "i.db", status=1)
    assert not (tmp_path / "i.db").exists()
    (photos / "bad.jpg").write_text("no photo")
    done = command("index", "photos", "typo", "--db", "i.db", status=1)
    assert "bad.jpg" in done.stderr and "typo" in done.stderr and "12 added" in done.stdout
    paths = command("search", "--db", "i.db", "--class", "structure").stdout.splitlines()
    assert sorted(paths) == sorted(map(str, photos.glob("built/*")))
    like = command("search", "--db", "i.db", "--like", paths[0], "--json", "--limit", 1)
    assert json.loads(like.stdout) == {"path": paths[0], "distance": 0, "label": "structure"}
    refused = command("search", "--db", "i.db", "--like", paths[0], "--html", "i.db", status=1)
    assert "not overwritten" in refused.stderr
    assert "6 photos in" in command("index", "--forget", "photos/wild", "--db", "i.db").stdout
