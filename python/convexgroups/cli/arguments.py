"""Arguments that several commands share."""

import argparse
from collections.abc import Callable
from typing import Any

from .._checks import number, whole


def bounded(kind: type, low: Any, high: Any = 2**62) -> Callable[[str], Any]:
    """An argparse type for a number in a range."""
    check: Any = whole if kind is int else number

    def parse(text: str) -> Any:
        try:
            return check("the value", kind(text), low, high)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse


def add_command(
    commands: Any,
    run: Callable[[argparse.Namespace], int],
    *,
    photos: bool = False,
    cluster: bool = False,
) -> argparse.ArgumentParser:
    """A command named after the function `run`, and described by its docstring."""
    parser: argparse.ArgumentParser = commands.add_parser(
        run.__name__, help=run.__doc__, description=run.__doc__
    )
    parser.set_defaults(run=run)
    if photos:
        parser.add_argument(
            "photos", nargs="+", metavar="PHOTO", help="a file, or a folder of them"
        )
    parser.add_argument("--threads", type=bounded(int, 1, 4096), help="default: all cores")
    if cluster:
        parser.add_argument(
            "--scheduler", metavar="ADDRESS", help="of a Dask cluster, such as tcp://host:8786"
        )
    return parser


def wrong_usage(message: str) -> argparse.ArgumentError:
    return argparse.ArgumentError(None, message)
