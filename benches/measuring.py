"""Time and memory, measured so that rivals can be compared, and tables of the results."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

COMMAND = Path(sys.executable).with_name("convexgroups")


def milliseconds(rivals, inputs, repeats=3):
    """Each rival's best time on each input. Rivals take turns, so that they share any noise."""
    best = np.full((len(rivals), len(inputs)), np.inf)
    for column, given in enumerate(inputs):
        for _ in range(repeats):
            for row, rival in enumerate(rivals):
                start = time.perf_counter()
                rival(given)
                best[row, column] = min(best[row, column], time.perf_counter() - start)
    return best * 1e3


def process_milliseconds(*commands, repeats=3):
    """The best time of each command, as a whole process."""
    runs = [
        lambda _, words=words: subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
        for words in commands
    ]
    return milliseconds(runs, [None], repeats)[:, 0]


def extra_megabytes(setup, statement):
    """How far `statement` raises the resident memory of a new process. Needs Linux."""
    script = f"""
import re, numpy as np, convexgroups as cg
def kilobytes(field):
    return int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
cg.Index  # Loads the modules, which are not to be counted.
{setup}
open("/proc/self/clear_refs", "w").write("5")
before = kilobytes("VmRSS")
{statement}
print(kilobytes("VmHWM") - before)
"""
    return int(subprocess.check_output([sys.executable, "-c", script]).split()[-1]) * 1024 / 1e6


def cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")
    return f"{value:,}" if isinstance(value, int | np.integer) else str(value)


def print_table(header, rows):
    """As Markdown, a row at a time."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)
    print()
