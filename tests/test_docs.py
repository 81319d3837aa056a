import doctest
import inspect
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage.data import coins

import convexgroups as cg
from convexgroups import finding, structure
from pictures import QUAD, collection, iou, save

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def follow(tmp_path, monkeypatch, command):
    """Runs the blocks under a heading among sample photos. Gives their variables and output."""
    monkeypatch.chdir(tmp_path)
    for name in ("page.jpg", "photo.jpg", "photos/a.jpg"):
        save(tmp_path / name, quality=95)
    save(tmp_path / "coins.png", coins())
    collection(tmp_path / "examples")

    def run(page, heading):
        section = (ROOT / page).read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
        variables, printed = {}, []
        for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
            if language == "python":
                exec(code, variables)
            else:
                lines = (shlex.split(line, comments=True) for line in code.splitlines())
                printed += [command(*words[1:]).stdout for words in lines]
        return variables, printed

    return run


def test_the_readme(follow):
    variables, _ = follow("README.md", "Use")
    assert iou(variables["page"], QUAD) > 0.98
    assert Path("out/photo.groups.jpg").exists()


def test_flattening_a_document(follow):
    follow("docs/recipes.md", "Flatten a document")
    for name in ("flat.png", "flat/a.crop1.jpg"):
        assert np.asarray(Image.open(name))[3:-3, 3:-3, 0].min() > 190


def test_counting(follow):
    variables, printed = follow("docs/recipes.md", "Count and measure objects")
    assert len(variables["coins"]) == variables["labels"].max() == int(printed[0]) == 24
    assert len(Path("measured/shapes.csv").read_text().splitlines()) == 25


def test_pre_labelling(follow):
    follow("docs/recipes.md", "Pre-label a data set")
    for name in ("coco/annotations.json", "photos/a.json"):
        assert '"page"' in Path(name).read_text()


def test_grouping_other_segments(follow):
    variables, _ = follow("docs/recipes.md", "Group another detector's segments")
    assert iou(variables["groups"][0], QUAD) > 0.97


def test_sorting_by_structure(follow):
    variables, _ = follow("docs/recipes.md", "Sort photos by structure")
    assert [photo.parent.name for photo in variables["buildings"]] == ["built"] * 6
    assert Path(variables["best"]).parent.name == "built"


def test_searching(follow):
    _, printed = follow("docs/recipes.md", "Search a collection")
    assert {Path(line).parent.name for line in printed[1].splitlines()} == {"built"}


@pytest.mark.parametrize("module", [finding, structure])
def test_the_examples_in_docstrings(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted and not outcome.failed


def test_the_reference_has_every_name_and_the_true_parameters():
    text = (ROOT / "docs/api.md").read_text()
    assert all(f"`{name}" in text for name in cg.__all__ if name != "__version__")
    for name, listed in re.findall(r"`(\w+)\((.*?)\)`", text):
        if name in cg.__all__:
            parameters = inspect.signature(getattr(cg, name)).parameters
            assert re.findall(r"\w+", listed) == list(parameters)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^):#]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
