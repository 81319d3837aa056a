"""Threads, forks and long runs."""

import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import convexgroups as cg
from pictures import QUAD, painted


def test_many_threads_at_once(temple):
    expected = cg.find_groups(temple)
    with ThreadPoolExecutor(8) as pool:
        assert all(groups == expected for groups in pool.map(cg.find_groups, [temple] * 16))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_after_the_pool_has_started(temple, method):
    expected = cg.find_groups(temple, threads=2)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(cg.find_groups, [temple], {"threads": 2}).get(60) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_ten_thousand_calls_leak_nothing():
    picture = painted(QUAD / 8, size=(40, 30))

    def pages_after(calls):
        for _ in range(calls // 4):
            cg.find_groups(picture)
            cg.group_segments(cg.fold_lines(cg.detect_segments(picture)))
        return int(Path("/proc/self/statm").read_text().split()[1])

    settled = pages_after(1000)
    assert pages_after(10_000) - settled < 250
