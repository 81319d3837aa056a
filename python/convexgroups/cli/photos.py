"""The photos named on a command line, and a run over them that outlives bad ones."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from .._batch import BAD_INPUT, describe, on_threads
from .._checks import thread_count
from .._files import photo_entries
from .console import complain, progress

Result = TypeVar("Result")


class Photos:
    def __init__(self, names: Sequence[str], output: Path | None = None) -> None:
        """Folders are read recursively, without an `output` folder that lies within them."""
        self.failed = False
        self.names = names
        paths: list[str] = []
        for name in names:
            if not Path(name).is_dir():
                paths.append(name)
                continue
            found = [entry.path for entry in photo_entries(name, lambda e: self.fail(describe(e)))]
            if output and Path(name).resolve() in output.resolve().parents:
                within = os.path.join(name, output.resolve().relative_to(Path(name).resolve()), "")  # noqa: PTH118
                found = [path for path in found if not path.startswith(within)]
            if not found:
                self.fail(f"{name}: no photos in this folder")
            paths += found
        self.paths = list({os.path.abspath(path): path for path in paths}.values())  # noqa: PTH100

    def fail(self, message: str) -> None:
        complain(message)
        self.failed = True

    def run(
        self, work: Callable[[str, int], Result], threads: int | None
    ) -> Iterator[tuple[str, Result]]:
        """Each photo that `work(path, threads)` succeeds on, with its result, in order."""
        cores = thread_count(threads)
        workers = max(1, min(cores, len(self.paths)))

        def attempt(path: str) -> tuple[Result] | str:
            try:
                return (work(path, cores // workers),)
            except BAD_INPUT as error:
                return describe(error, path)

        with progress(len(self.paths)) as advance:
            for path, outcome in on_threads(attempt, self.paths, workers):
                advance()
                if isinstance(outcome, str):
                    self.fail(outcome)
                else:
                    yield path, outcome[0]
