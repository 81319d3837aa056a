"""Messages and progress, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .._text import printable


def complain(message: str) -> None:
    print(f"convexgroups: {printable(message)}", file=sys.stderr)


@contextmanager
def progress(total: int | None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number of photos done. Only a terminal shows a bar."""
    if total == 1 or not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("photos", total=total)
        yield lambda done: bar.update(task, completed=done)
