"""The photos named on a command line, and a run over them that outlives bad ones."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from .._batch import Failure, Work, describe, each_photo
from .._files import listings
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
            folders = listings(name, lambda error: self.fail(describe(error)))
            found = [entry.path for folder in folders for entry in folder.photos]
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
        self, work: Work[Result], threads: int | None, scheduler: str | None = None
    ) -> Iterator[tuple[str, Result]]:
        """Each photo that `work` succeeds on, with its result, in order."""
        with progress(len(self.paths)) as advance:
            outcomes = each_photo(work, self.paths, str, threads, scheduler)
            for done, (path, outcome) in enumerate(outcomes, 1):
                advance(done)
                if isinstance(outcome, Failure):
                    self.fail(outcome.message)
                else:
                    yield path, outcome
