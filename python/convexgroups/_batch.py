"""Runs one function on many photos, in order, with few of them in memory at once."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeAlias, TypeVar

from ._checks import thread_count
from .reading import MissingDecoder

Item = TypeVar("Item")
Result = TypeVar("Result")

BAD_INPUT = (OSError, ValueError, MemoryError)
"""What one photo may raise without ending a batch."""


def describe(error: BaseException, path: str | None = None) -> str:
    """One line that names the file and the cause."""
    if isinstance(error, OSError) and error.filename is not None:
        text = f"{error.filename}: {error.strerror}"
    else:
        text = "out of memory" if isinstance(error, MemoryError) else str(error)
    return text if path is None or text.startswith(path) else f"{path}: {text}"


@dataclass(frozen=True)
class Failure:
    message: str
    may_pass: bool = False
    """Whether the cause lies outside the file, so that another try is worth it."""


Work: TypeAlias = Callable[[str, int], Result]
"""Takes a photo's path and a number of threads. It must pickle, to run on a cluster."""


def attempt(work: Work[Result], threads: int, path: str) -> Result | Failure:
    try:
        return work(path, threads)
    except BAD_INPUT as error:
        is_outside = isinstance(error, MemoryError) or getattr(error, "errno", None) is not None
        return Failure(describe(error, path), is_outside or isinstance(error, MissingDecoder))


def each_photo(
    work: Work[Result],
    items: Iterable[Item],
    path_of: Callable[[Item], str],
    threads: int | None,
    scheduler: Any = None,
) -> Generator[tuple[Item, Result | Failure], None, None]:
    """Each item with the outcome of `work` on its photo, in order, here or on a Dask cluster."""
    if scheduler is not None:
        from ._cluster import on_cluster

        yield from on_cluster(work, items, path_of, scheduler)
        return
    cores, rest = thread_count(threads), iter(items)
    first = list(islice(rest, cores))
    # A few photos share the cores among themselves.
    workers = max(1, len(first))
    yield from on_threads(
        lambda item: attempt(work, cores // workers, path_of(item)), chain(first, rest), workers
    )


def in_order(
    submit: Callable[[Item], Any], items: Iterable[Item], window: int
) -> Iterator[tuple[Item, Any]]:
    """Each item with its future, keeping `window` more submitted."""
    pending: deque[tuple[Item, Any]] = deque()
    try:
        for item in items:
            pending.append((item, submit(item)))
            if len(pending) > window:
                yield pending.popleft()
        while pending:
            yield pending.popleft()
    finally:
        for _, future in pending:
            future.cancel()


def on_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result. Unlike an executor's, these threads never hold up Ctrl-C."""
    if threads == 1:
        yield from ((item, work(item)) for item in items)
        return
    # Not at the top, since it brings in `logging`, which a command on one photo has no time for.
    from concurrent.futures import Future

    jobs: SimpleQueue[tuple[Item, Future[Result]] | None] = SimpleQueue()

    def serve() -> None:
        while job := jobs.get():
            item, future = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(item))
                except BaseException as error:
                    future.set_exception(error)

    def submit(item: Item) -> Future[Result]:
        future: Future[Result] = Future()
        jobs.put((item, future))
        return future

    for _ in range(threads):
        Thread(target=serve, daemon=True).start()
    try:
        for item, future in in_order(submit, items, 4 * threads):
            yield item, future.result()
    finally:
        for _ in range(threads):
            jobs.put(None)
