"""Times the commands as whole processes, beside what none of them can avoid."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from measuring import COMMAND, milliseconds, print_table, process_milliseconds
from speed_inputs import decode


def on_small_photos(files, folder):
    small, classes, db = files[0], folder / "classes", folder / "index.db"
    for number, photo in enumerate(files[:20]):
        (own := classes / str(number % 2)).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, own)
    subprocess.run([COMMAND, "index", classes, "--db", db], check=True, capture_output=True)
    bare = [sys.executable, "-c", "import numpy, PIL.Image"]
    for name, words in {
        "`find`, one small photo": ["find", small],
        "`find -o`, one small photo": ["find", "-o", folder, small],
        "`segments`, one small photo": ["segments", small],
        "`structure`, one small photo": ["structure", small],
        "`demo`": ["demo", "-o", folder],
        "`train`, 20 small photos": ["train", classes, "-o", folder / "model.json"],
        "`evaluate`, the same": ["evaluate", classes, "--per-class=5"],
        "`search`, the same": ["search", "--db", db, "--like", small],
    }.items():
        own, other = process_milliseconds([COMMAND, *words], bare, repeats=9)
        yield name, own, "importing numpy and Pillow", other, own / other


def on_large_photos(folder):
    files = sorted(folder.iterdir())
    script = "import sys, PIL.Image\nfor path in sys.argv[1:]: PIL.Image.open(path).load()"
    for words in (["find", "--json"], ["segments"], ["structure"]):
        own, other = process_milliseconds(
            [COMMAND, *words, "--threads=1", folder], [sys.executable, "-c", script, *files]
        )
        name = f"`{' '.join(words)}`, 16 JPEGs of 12 MP"
        yield name, own, "a process that decodes them", other, own / other
        if words[0] == "find":
            Image.core.set_blocks_max(8)
            other = milliseconds([decode], files).sum()
            Image.core.set_blocks_max(0)
            yield "The same", own, "decoding alone, into used memory", other, own / other


def commands(inputs):
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            *on_small_photos(inputs.small_files, Path(folder)),
            *on_large_photos(inputs.write_jpegs(Path(folder) / "large", 16)),
        ]
    print_table(["Command", "ms", "Against", "Its ms", "Ratio"], rows)
