"""The `convexgroups` command. Exit status: 0 done, 1 some input failed, 2 wrong usage."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from PIL import Image

from .. import __version__
from .._batch import BAD_INPUT, describe
from .._checks import MAX_PIXELS
from .._jpeg import reuse_memory
from .console import complain

INTERRUPTED, PIPE_CLOSED = 130, 141
MODULES = {
    "shapes": ("demo", "find", "segments"),
    "structure": ("structure", "train", "evaluate"),
    "collection": ("index", "search"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="convexgroups", description="Convex shapes and man-made structure in photos."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    arguments = sys.argv[1:] if arguments is None else arguments
    # Importing only what the command needs saves as long as a photo's search.
    named = [module for module, names in MODULES.items() if arguments and arguments[0] in names]
    for module in named or MODULES:
        import_module(f".{module}", __name__).add_commands(commands)
    options = parser.parse_args(arguments)

    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    reuse_memory()
    warnings.filterwarnings("ignore", module="PIL")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = options.run(options)
        sys.stdout.flush()
        return status
    except argparse.ArgumentError as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        complain("interrupted")
        sys.stdout.flush()
        # Threads may be deep in a decoder; an orderly shutdown would wait for them, or crash.
        os._exit(INTERRUPTED)
    except BrokenPipeError:
        os._exit(PIPE_CLOSED)
    except (*BAD_INPUT, ImportError) as error:
        complain(describe(error))
        return 1
