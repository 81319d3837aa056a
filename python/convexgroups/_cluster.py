"""Runs a batch on a Dask cluster. The workers read the photos; only results travel."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

from PIL import Image

from ._batch import Failure, Item, Result, Work, attempt, in_order
from ._core import __version__

try:
    from distributed import Client, KilledWorker
    from distributed.comm.core import CommClosedError
except ImportError as error:
    raise ImportError("a scheduler needs: pip install 'convexgroups[dask]'") from error

PHOTOS_A_TASK = 8
"""A task costs the scheduler about as much as a small photo costs a worker."""
TASKS_A_THREAD = 4
CONNECT_SECONDS, WORKER_SECONDS = 4, 30


def _task(
    version: str, max_pixels: int | None, work: Work[Result], paths: list[str]
) -> list[Result | Failure]:
    if version != __version__:
        raise ValueError(f"a worker has convexgroups {__version__}, and this machine {version}")
    Image.MAX_IMAGE_PIXELS = max_pixels
    return [attempt(work, 1, path) for path in paths]


def _connected(scheduler: Any, stack: ExitStack) -> Any:
    if isinstance(scheduler, Client):
        return scheduler
    # Dask would log a traceback for each failure that is raised here anyway.
    log = logging.getLogger("distributed")
    stack.callback(log.setLevel, log.level)
    log.setLevel(logging.CRITICAL)
    try:
        return stack.enter_context(Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError, TypeError) as error:
        raise OSError(f"cannot reach the scheduler at {scheduler}: {error}") from None


def on_cluster(
    work: Work[Result], items: Iterable[Item], path_of: Callable[[Item], str], scheduler: Any
) -> Iterator[tuple[Item, Result | Failure]]:
    """`scheduler` is an address or a `distributed.Client`."""
    with ExitStack() as stack:
        client, rest = _connected(scheduler, stack), iter(items)
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise OSError(f"the scheduler at {scheduler} has no workers") from None

        def submit(batch: list[Item]) -> Any:
            paths = [str(Path(path_of(item)).absolute()) for item in batch]
            return client.submit(
                _task, __version__, Image.MAX_IMAGE_PIXELS, work, paths, pure=False
            )

        def outcomes(batch: list[Item], future: Any) -> Iterator[tuple[Item, Result | Failure]]:
            try:
                yield from zip(batch, future.result(), strict=True)
            except KilledWorker:
                if len(batch) == 1:
                    yield batch[0], Failure(f"{path_of(batch[0])}: workers died reading it", True)
                    return
                for item in batch:
                    yield from outcomes([item], submit([item]))

        batches = iter(lambda: list(islice(rest, PHOTOS_A_TASK)), [])
        window = TASKS_A_THREAD * max(2, sum(client.nthreads().values()))
        try:
            for batch, future in in_order(submit, batches, window):
                yield from outcomes(batch, future)
        except (CancelledError, RuntimeError, CommClosedError) as error:
            raise OSError(f"lost the scheduler at {scheduler}: {error}") from error
