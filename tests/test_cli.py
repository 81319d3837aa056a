import json
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import convexgroups as cg
from pictures import QUAD, disc, painted, save

COMMAND = [sys.executable, "-m", "convexgroups"]


def written(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_demo_says_where_its_picture_is(tmp_path, command):
    lines = command("demo").stdout.splitlines()
    assert "score" in lines[1]
    assert Image.open(tmp_path / lines[-1].removeprefix("wrote ")).size == (640, 427)


def test_find_prints_and_writes_nothing_unasked(tmp_path, command):
    save(tmp_path / "a.png")
    done = command("find", "a.png", "--json", "--sides", 4)
    (group,) = json.loads(done.stdout)["groups"]
    assert np.abs(group["vertices"] - QUAD).max() < 0.3
    assert "(61.3, 42.8)" in command("find", "a.png").stdout
    assert done.stderr == "" and written(tmp_path) == ["a.png"]


def test_segments(tmp_path, command):
    save(tmp_path / "a.png")
    done = command("segments", "a.png", "--json", "--min-length", 160, "-o", "out")
    assert len(json.loads(done.stdout)["segments"]) == 2
    assert written(tmp_path / "out") == ["a.segments.png"]


@pytest.mark.parametrize("threads", [1, 2])
def test_each_jpeg_of_a_folder_gives_its_own_shapes(tmp_path, command, threads):
    for number, (height, width) in enumerate([(200, 280), (240, 320), (150, 200), (240, 320)]):
        save(tmp_path / f"{number}.jpg", painted(disc(70 + 9 * number, 70, 40))[:height, :width])
    lines = command("find", ".", "--json", "--threads", threads).stdout.splitlines()
    assert len(lines) == 4
    for photo in map(json.loads, lines):
        (group,) = cg.find_groups(np.asarray(Image.open(tmp_path / photo["path"])))
        assert [found["vertices"] for found in photo["groups"]] == [group.vertices.tolist()]


def test_count_takes_only_outermost_shapes(tmp_path, command):
    picture = painted(disc(80, 120, 60), disc(230, 120, 60))
    picture[100:140, 60:100] = 10
    save(tmp_path / "in" / "a.png", picture)
    assert command("find", "in/a.png", "--count").stdout == "2\n"
    assert command("find", "in", "--count").stdout == "2\tin/a.png\n"


def test_namesakes_keep_their_own_results(tmp_path, command):
    for name in ("a/x.jpg", "b/x.jpg", "a/x.png", "a/.hidden/y.png", "b/Y.JPG"):
        save(tmp_path / "in" / name)
    (tmp_path / "in" / "a" / "loop").symlink_to(tmp_path / "in")
    for _ in range(2):
        command("find", "in", "-o", "in/out")
    expected = ["a/x.jpg.groups.jpg", "a/x.png.groups.png", "b/Y.groups.jpg", "b/x.groups.jpg"]
    assert written(tmp_path / "in" / "out") == expected
    (tmp_path / "in" / "a" / "loop").unlink()
    command("find", "in/a", "in/b", "-o", "coco", "--format", "coco")
    assert written(tmp_path / "coco") == ["annotations.json"]
    images = json.loads((tmp_path / "coco" / "annotations.json").read_text())["images"]
    assert [image["file_name"] for image in images] == ["a/x.jpg", "a/x.png", "b/Y.JPG", "b/x.jpg"]


def test_crops(tmp_path, command):
    save(tmp_path / "a.png")
    command("find", "a.png", "--sides", 4, "--crops", "--aspect", 2, "--margin", -3, "-o", "out")
    assert written(tmp_path / "out") == ["a.crop1.png"]
    flat = np.asarray(Image.open(tmp_path / "out" / "a.crop1.png"))
    assert (flat == (220, 200, 180)).mean() > 0.99 and flat.shape[1] / flat.shape[0] > 1.95


def test_inputs_and_edited_labels_are_not_overwritten(tmp_path, command):
    save(tmp_path / "a.png")
    before = save(tmp_path / "a.groups.png").read_bytes()
    assert "is an input" in command("find", ".", "-o", ".", status=1).stderr
    assert (tmp_path / "a.groups.png").read_bytes() == before
    (tmp_path / "a.json").write_text("my labels")
    labelme = ("find", "a.png", "-o", ".", "--format", "labelme")
    assert "--overwrite" in command(*labelme, status=1).stderr
    assert (tmp_path / "a.json").read_text() == "my labels"
    command(*labelme, "--overwrite")
    command(*labelme)


def test_a_batch_names_bad_files_and_does_the_rest(tmp_path, command):
    save(tmp_path / "good.png")
    (tmp_path / "text.jpg").write_text("hello")
    done = command("find", "text.jpg", "missing.jpg", "good.png", "--count", "-o", "out", status=1)
    assert done.stdout == "1\tgood.png\n"
    assert done.stderr.splitlines() == [
        "convexgroups: text.jpg: not an image",
        "convexgroups: missing.jpg: No such file or directory",
    ]


@pytest.mark.parametrize("extra", ["--sides 2", "--crops", "--min-score nan", "--json --count"])
def test_wrong_usage(command, extra):
    assert "error:" in command("find", "a.png", *extra.split(), status=2).stderr


def test_names_cannot_control_the_terminal(tmp_path, command):
    save(tmp_path / "in" / os.fsdecode(b"\x1b[2J[bold]\n\xff.png"))
    assert command("find", "in", "--count").stdout == "1\tin/\\x1b[2J[bold]\\n\\udcff.png\n"


def test_a_terminal_gets_a_progress_bar(tmp_path):
    photos = [save(tmp_path / f"{number}.png") for number in range(3)]
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "TTY_INTERACTIVE": "1"}
    done = subprocess.run(
        [*COMMAND, "find", "--count", *photos],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=environment,
    )
    assert b"3/3" in os.read(screen, 65536)
    assert done.stdout.count(b"\n") == 3 and b"\x1b" not in done.stdout
    os.close(screen), os.close(terminal)


def test_ctrl_c_ends_a_batch(tmp_path, temple):
    photo = save(tmp_path / "0.jpg", temple)
    for number in range(1, 3000):
        os.link(photo, tmp_path / f"{number}.jpg")
    with subprocess.Popen(
        [*COMMAND, "find", tmp_path, "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell's background jobs inherit an order to ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        rest, errors = process.communicate()
    assert (process.returncode, errors) == (130, b"convexgroups: interrupted\n")
    assert rest.count(b"\n") < 2000
