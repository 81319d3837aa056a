import subprocess
import sys

import pytest
from hypothesis import settings
from sklearn.datasets import load_sample_image

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def temple():
    """A real, cluttered photo."""
    return load_sample_image("china.jpg")


@pytest.fixture
def command(tmp_path):
    """Runs the command in a scratch folder, and checks its exit status."""

    def run(*arguments, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "convexgroups", *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=120,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
