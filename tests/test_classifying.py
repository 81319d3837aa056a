import csv
import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import load_sample_image
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import convexgroups as cg
from convexgroups.evaluation import Evaluation
from pictures import collection, facade, foliage, save

STORED = Path(__file__).parent / "stored"
PHOTOS = [scene(seed, (300 + 9 * seed, 240)) for scene in (facade, foliage) for seed in range(6)]
LABELS = ["built"] * 6 + ["wild"] * 6


@pytest.mark.parametrize("size", [(160, 120), (320, 240), (2000, 1100)])
def test_classify_needs_no_training(size):
    assert {cg.classify(facade(seed, size)).label for seed in range(5)} == {"structure"}
    assert {cg.classify(foliage(seed, size)).label for seed in range(5)} == {"non-structure"}


def test_classify_on_real_photos(temple):
    for photo in (temple, temple[:, ::-1], temple[::2, ::2]):
        assert cg.classify(photo).label == "intermediate"
    assert cg.classify(load_sample_image("flower.jpg")).label == "non-structure"


@pytest.mark.parametrize("kind", ["paper", "extended"])
def test_a_blank_photo_has_zero_features(kind):
    assert not cg.StructureFeatures(kind).transform([np.zeros((9, 9)), np.ones((500, 60))]).any()
    assert cg.classify(np.zeros((90, 90))).label == "non-structure"


def test_paths_arrays_and_threads_give_the_same_features(tmp_path):
    paths = [save(tmp_path / f"{n}.png", photo) for n, photo in enumerate(PHOTOS)]
    matrix = cg.StructureFeatures(threads=1).fit_transform(PHOTOS)
    for given_as in (paths, np.array(paths, str)[:, None], map(Image.open, paths)):
        assert np.array_equal(cg.StructureFeatures(threads=3).transform(given_as), matrix)
    assert matrix.shape[1] == len(cg.StructureFeatures().get_feature_names_out())
    paper = cg.StructureFeatures("paper").transform(PHOTOS[:1])
    assert np.array_equal(paper[0], cg.analyze_structure(PHOTOS[0]).features)


def test_a_mirror_or_another_size_moves_the_features_little(temple):
    larger = Image.fromarray(temple).resize((1600, 1067))
    rows = cg.StructureFeatures().transform([temple, temple[:, ::-1], larger, *PHOTOS])
    apart = cdist(rows[:1], rows)[0]
    assert apart[1:3].max() < apart[3:].min() / 3


def test_the_estimators_work_in_scikit_learn():
    pipeline = make_pipeline(cg.StructureFeatures(), KNeighborsClassifier(1))
    assert cross_val_score(pipeline, PHOTOS, LABELS, cv=3).min() == 1
    grid = {"n_neighbors": [1, 3], "kind": ["paper", "extended"]}
    search = GridSearchCV(cg.StructureClassifier(), grid, cv=2, error_score="raise")
    best = pickle.loads(pickle.dumps(search.fit(PHOTOS, LABELS).best_estimator_))
    assert best.predict_proba([facade(9), foliage(9)]).tolist() == [[1, 0], [0, 1]]
    with pytest.raises(NotFittedError):
        clone(best).predict(PHOTOS)


@pytest.mark.parametrize("names", [("a", "ü,\n"), (7, -1), (True, False), (1.0, 2.0)])
def test_any_labels_survive_saving(tmp_path, names):
    thresholds = cg.Thresholds(length=np.float32(12))
    fitted = cg.StructureClassifier(3, thresholds=thresholds).fit(PHOTOS, np.repeat(names, 6))
    fitted.save(tmp_path / "model.json")
    loaded = cg.StructureClassifier.load(tmp_path / "model.json")
    assert loaded.get_params() == fitted.get_params()
    assert repr(tuple(loaded.predict([facade(9), foliage(9)]).tolist())) == repr(names)
    assert cg.classify(facade(9), model=fitted).label == names[0]


@given(st.integers(0, 2**32), st.integers(1, 5))
def test_neighbours_and_rankings_agree_with_scikit_learn_and_scipy(seed, k):
    rng = np.random.default_rng(seed)
    examples, rows, labels = rng.random((30, 3)), rng.random((1500, 3)), np.arange(30) % 3
    model = cg.Model(examples, labels, k, "paper")
    expected = KNeighborsClassifier(k).fit(examples, labels).predict_proba(rows)
    assert np.allclose(model.probabilities(rows), expected)
    to_centre = cdist(rows, [examples[labels == 1].mean(axis=0)])[:, 0]
    classed_so = [row for row in to_centre.argsort() if model.predict(rows[row, None]) == 1]
    assert model.ranking(rows, 1, "centre", None)[0].tolist() == classed_so
    to_examples = cdist(rows, examples[labels == 1]).min(axis=1)
    assert np.allclose(model.ranking(rows, 1, "examples", 9)[1], np.sort(to_examples)[:9])


def test_the_nearer_example_decides_a_tie():
    model = cg.Model(np.outer([0, 1, -9, 9], [1, 0, 0]), list("abab"), 2, "paper")
    assert model.predict(np.outer([0.4, 0.6], [1, 0, 0])).tolist() == ["a", "b"]


def test_rank(tmp_path):
    fitted = cg.StructureClassifier().fit(PHOTOS, LABELS)
    photos = [foliage(8), save(tmp_path / "a.png", PHOTOS[0]), facade(8)]
    assert {match.index for match in fitted.rank(photos, "built")} == {1, 2}
    first, second, third = fitted.rank(photos, "built", by="examples")
    assert (first.path, first.distance, second.index) == (str(photos[1]), 0, 2)
    assert third.label == "wild"


def test_errors_name_their_cause(tmp_path):
    with pytest.raises(ValueError, match="'wild' has 2 photos, fewer than K"):
        cg.StructureClassifier(3).fit(PHOTOS[:8], LABELS[:8])
    with pytest.raises(OSError, match=r"gone\.jpg"):
        cg.StructureFeatures().transform([PHOTOS[0], tmp_path / "gone.jpg"])
    with pytest.raises(TypeError, match="in a list"):
        cg.StructureFeatures().transform(PHOTOS[0])
    with pytest.raises(ValueError, match="kind"):
        cg.StructureFeatures("deep").fit(PHOTOS)
    with pytest.raises(ValueError, match="no class 'urban'"):
        cg.StructureClassifier().fit(PHOTOS, LABELS).rank(PHOTOS, "urban")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version is 2"),
        ({"format": "other"}, "not a convexgroups-model"),
        ({"settings": {"revision": 99}}, "revision 99"),
        ({"settings": {}}, "damaged"),
        ({"examples": [[1]]}, "18 features"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused(tmp_path, change, message):
    document = json.loads((STORED / "model-1.json").read_text())
    (tmp_path / "m.json").write_text(json.dumps(document | change))
    with pytest.raises(ValueError, match=message):
        cg.Model.load(tmp_path / "m.json")


def test_a_stored_model_still_matches_the_features_of_its_photos():
    """If this fails, the features have changed, and users' stored ones need a migration."""
    model = cg.Model.load(STORED / "model-1.json")
    photos = [facade(0), load_sample_image("china.jpg"), load_sample_image("flower.jpg")]
    assert np.abs(cg.StructureFeatures().transform(photos) - model.examples).max() < 0.02
    assert [cg.classify(p, model=model).label for p in photos] == ["wall", "temple", "flower"]


def test_the_tables_follow_the_papers_arithmetic():
    confusion = np.array([[198, 16, 41], [3, 114, 23], [34, 13, 49]])
    ranks = [
        np.r_[:hits, 491 - total + hits : 491] for hits, total in ((200, 255), (109, 140), (45, 96))
    ]
    words = Evaluation(["s", "n", "i"], 30, confusion, ranks).tables().split()
    text = " ".join(words)
    assert "521 30 491 361 73.52%" in text
    assert (
        "s 255 235 198 77.65% 84.26% n 140 143 114 81.43% 79.72% i 96 113 49 51.04% 43.36%" in text
    )
    assert "401-491 T Q Q/T s 100 100 0 0 55 255 200 78.43%" in text and words[-1] == "46.88%"


def test_the_commands(tmp_path, command):
    collection(tmp_path / "photos")
    save(tmp_path / "=new.png", facade(9))
    assert ": structure" in command("structure", "=new.png", "-o", "out").stdout
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["=new.structure.png"]
    assert "12 6 6 6 100.00%" in " ".join(command("evaluate", "photos").stdout.split())
    command("train", "photos", "-o", "model.json", "-k", 3)
    record = json.loads(command("structure", "=new.png", "--model", "model.json", "--json").stdout)
    assert (record["label"], record["counts"]) == ("built", cg.analyze_structure(facade(9)).counts)
    rows = list(
        csv.DictReader(io.StringIO(command("structure", "=new.png", "photos", "--csv").stdout))
    )
    assert len(rows) == 13 and rows[0]["path"] == "'=new.png"
    assert "not overwritten" in command("train", "photos", "-o", "=new.png", status=1).stderr
    assert "fewer than K" in command("train", "photos", "-o", "m", "-k", 7, status=1).stderr
    assert "sub-folder" in command("evaluate", "photos/wild", status=1).stderr


def test_classifying_imports_neither_scikit_learn_nor_opencv():
    code = "import sys, convexgroups as cg; cg.classify([[0] * 9] * 9); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in modules and not {"sklearn", "cv2"} & set(modules)
