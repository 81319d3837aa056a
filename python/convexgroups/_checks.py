"""Checks of users' arguments, and the limits on their input."""

import math
import numbers
import os

MAX_PIXELS = 300_000_000
MAX_SIDE = 1_000_000
MAX_SEGMENTS = 5_000_000
MAX_COORDINATE = 1e8


def number(
    name: str, value: object, low: float = 0, high: float = math.inf, *, above: bool = False
) -> float:
    """A finite number from `low` to `high`; with `above`, `low` itself is refused."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    result = float(value)
    if not (math.isfinite(result) and low <= result <= high) or (above and result == low):
        upper = f" and at most {high:g}" if high < math.inf else ""
        lower = f"{'above' if above else 'at least'} {low:g}"
        raise ValueError(f"{name} must be finite, {lower}{upper}, not {value}")
    return result


def whole(name: str, value: object, low: int = 0, high: int = 2**62) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < low:
        raise ValueError(f"{name} must be at least {low}, not {value}")
    if int(value) > high:
        raise ValueError(f"{name} must be at most {high}, not {value}")
    return int(value)


def thread_count(threads: int | None) -> int:
    """`None` stands for every core that this process may use."""
    if threads is not None:
        return whole("threads", threads, 1, 4096)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def image_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise ValueError(
            f"the image is {width} x {height}; the limit is {MAX_PIXELS:,} pixels"
            f" and {MAX_SIDE:,} on a side"
        )
