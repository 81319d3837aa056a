"""A real Dask scheduler and worker processes, on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client

import convexgroups as cg
from pictures import QUAD, index_rows, many_links, painted, save

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the processes of the scheduler and two workers."""
    home = tmp_path / ".cluster"
    home.mkdir()
    with ExitStack() as stack:

        def start(*arguments):
            line = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                *LOOPBACK,
                "--scheduler-file",
                "s.json",
            ]
            process = stack.enter_context(
                subprocess.Popen(line, cwd=home, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        processes = [start("scheduler", "--port", "0")]
        processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(scheduler_file=str(home / "s.json"), timeout=60) as client:
            client.wait_for_workers(2, 60)
            address = client.scheduler.address
        yield address, processes


def killing(process):
    return lambda report: report.added == 50 and process.kill()


def test_an_index_is_the_same_though_a_worker_dies(tmp_path, cluster):
    (address, processes), folder = cluster, many_links(tmp_path / "photos", 300)
    (folder / "bad.jpg").write_text("no photo")
    with cg.Index(tmp_path / "here.db") as here, cg.Index(tmp_path / "there.db") as there:
        report = there.add(folder, scheduler=address, on_progress=killing(processes[1]))
        assert report == here.add(folder) and processes[1].poll() is not None
    assert index_rows(tmp_path / "there.db") == index_rows(tmp_path / "here.db")


def test_losing_the_scheduler_is_an_error_that_keeps_the_work(tmp_path, cluster):
    (address, processes), folder = cluster, many_links(tmp_path / "photos", 400)
    with cg.Index(tmp_path / "i.db") as index:
        with pytest.raises(OSError, match="lost the scheduler"):
            index.add(folder, scheduler=address, on_progress=killing(processes[0]))
        assert 50 <= len(index) < 400


def test_find_prints_and_writes_the_same(tmp_path, cluster, command):
    for number in range(10):
        save(tmp_path / f"photos/{number}.png", painted(QUAD + number))
    line = ["find", "photos", "--json", "--sides", 4, "--crops", "-o"]
    here, there = command(*line, "here"), command(*line, "there", "--scheduler", cluster[0])
    assert (
        there.stdout == here.stdout and len(json.loads(there.stdout.splitlines()[9])["groups"]) == 1
    )
    files = [{p.name: p.read_bytes() for p in (tmp_path / n).iterdir()} for n in ("here", "there")]
    assert files[0] == files[1] and len(files[0]) == 10


def test_a_scheduler_that_cannot_be_reached_is_named(tmp_path, command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*closed.getsockname())
        done = command("find", save(tmp_path / "a.png"), "--scheduler", address, status=1)
    assert f"cannot reach the scheduler at {address}" in done.stderr
