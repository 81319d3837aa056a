"""Runs one function on many photos, in order, with few of them in memory at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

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
