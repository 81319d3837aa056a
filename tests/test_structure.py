"""Each equation of Iqbal and Aggarwal, on both sides of its threshold."""

import pickle

import networkx as nx
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import convexgroups as cg
from convexgroups.structure import LAYERS
from drawn_segments import clutter
from pictures import facade, save

BASE = [0, 0, 100, 0]


def counts(*rows, **thresholds):
    return cg.analyze_structure(
        np.array(rows, float), thresholds=cg.Thresholds(**thresholds)
    ).counts


def ray(x, y, degrees, length=60):
    angle = np.radians(degrees)
    return [x, y, x + length * np.cos(angle), y + length * np.sin(angle)]


def outline(*corners):
    return np.c_[np.array(corners, float), np.roll(corners, -1, axis=0)]


def test_a_window_has_every_count_that_it_should():
    window = outline((0, 0), (50, 0), (50, 60), (0, 60))
    top_in_two = [[0, 0, 23, 0], [26, 0, 50, 0], *window[1:], [200, 200, 205, 200]]
    structure = cg.analyze_structure(top_in_two)
    assert list(structure.counts.values()) == [
        *(6, 0, 6, 2, 1, 5, 1, 4),
        *(4, 4, 4, 4, 4, 4),
        *(4, 2, 3, 3, 4, 4, 1),
    ]
    assert structure.features.tolist() == [1, 1, 1]
    assert np.allclose(structure.polygons[0], window[:, :2])


@pytest.mark.parametrize(("contrast", "weak"), [(19, 1), (21, 0)])
def test_strong_edges(contrast, weak):
    picture = np.zeros((448, 448), np.uint8)
    picture[:, 100:], picture[:, 300:] = 200, 200 + contrast
    found = cg.analyze_structure(picture).counts
    assert (found["all_lines"], found["weak_lines"]) == (2, weak)


@pytest.mark.parametrize(
    ("rows", "name", "inside", "outside"),
    [
        (lambda v: [[0, 0, v, 0]], "retained_lines", 10.1, 9.9),
        (lambda v: [BASE, [100 + v, 0, 150, 0]], "lines_obtained_by_extension", 4.9, 5.1),
        (lambda v: [BASE, [20, v, 70, v]], "lines_obtained_by_extension", 4.9, 5.1),
        (lambda v: [BASE, ray(101, 0, v, 30)], "lines_obtained_by_extension", 4.9, 5.1),
        (lambda v: [BASE, ray(0, 0, v)], "coterminations", 30.1, 29.9),
        (lambda v: [BASE, ray(0, 0, v)], "coterminations", 149.9, 150.1),
        (lambda v: [BASE, ray(-v, v, 90)], "coterminations", 4.9, 5.1),
        (lambda v: [BASE, ray(-v, v, 90)], "l_junctions", 3.5, 3.6),
        (lambda v: [BASE, ray(0, 0, v)], "l_junctions", 60.1, 59.9),
        (lambda v: [BASE, ray(0, 0, v)], "l_junctions", 119.9, 120.1),
        (lambda v: [BASE, ray(0, 0, 90), ray(100, 0, v)], "u_junctions", 90, -90),
        (lambda v: [BASE, ray(0, 0, 90 + v), ray(100, 0, 90 - v)], "u_junctions", 14.9, 15.1),
        (
            lambda v: [ray(0, 0, 90), [0, 0, 40, 0], [40 + v, 0, 90, 0], ray(90, 0, 90)],
            *("u_junctions", 9.9, 10.1),
        ),
        (
            lambda v: [ray(0, 0, 90), [0, 0, 40, 0], [30, v, 70, v], ray(70, v, 90)],
            *("u_junctions", 40, 41),
        ),
        (lambda v: [BASE, ray(0, 300, v)], "parallel_clusters", 4.9, 5.1),
        (lambda v: [ray(0, 0, 2), ray(0, 300, v)], "parallel_clusters", 177.1, 176.9),
        (lambda v: [BASE, [0, 20, v, 20]], "parallel_groups_and_polygons", 50.1, 49.9),
        (lambda v: [BASE, [0, v, 100, v]], "parallel_groups_and_polygons", 249, 251),
        (lambda v: [BASE, [v, 20, v + 100, 20]], "parallel_groups_and_polygons", 49, 51),
        (lambda v: [ray(0, 0, 45), ray(v, 100, 45)], "parallel_groups_and_polygons", 21, 22),
        (lambda v: [ray(0, 0, 45), ray(100, v, 45)], "parallel_groups_and_polygons", 21, 22),
        (
            lambda v: [BASE, [0, 40, 100, 40], ray(0, -v, -90)],
            *("significant_groups_and_polygons", 4.9, 5.1),
        ),
        (
            lambda v: [ray(0, 0, v), ray(0, 30, v), ray(0, 0, v - 90)],
            *("significant_groups_and_polygons", 29.9, 30.1),
        ),
    ],
)
def test_a_threshold_holds_on_both_sides(rows, name, inside, outside):
    assert (counts(*rows(inside))[name], counts(*rows(outside))[name]) == (1, 0)


def test_the_shortest_join_makes_the_u():
    left = [ray(0, 0, 90), [0, 0, 40, 0]]
    near, far = [[30, 8, 70, 8], ray(70, 8, 90)], [[30, -8, 90, -8], ray(90, -8, 90)]
    rival = [[10, -16, 50, -16], ray(10, -16, 90)]
    structure = cg.analyze_structure([*left, *near, *far, *rival])
    joined = {frozenset(row) for row in structure.u_junctions.tolist()}
    assert frozenset([0, 1, 2, 3]) in joined and frozenset([0, 1, 4, 5]) not in joined


def test_the_four_tests_of_a_polygon():
    def polygons(corners, **thresholds):
        found = cg.analyze_structure(outline(*corners), thresholds=cg.Thresholds(**thresholds))
        assert found.counts["circuits"] == 1
        return len(found.polygons)

    notched = [(0, 0), (100, 0), (100, 100), (50, 40), (0, 100)]
    shape = shapely.Polygon(notched)
    ratio = shape.length**2 / shape.area / (400**2 / 100**2)
    assert polygons([(0, 0), (100, 100), (100, 0), (0, 160)], compactness=1e6, cavities=9) == 0
    assert [polygons(notched, compactness=ratio * f) for f in (1.01, 0.99)] == [1, 0]
    assert [polygons(notched, cavities=share) for share in (0.26, 0.24)] == [1, 0]
    assert [polygons(notched, max_edges=most) for most in (5, 4)] == [1, 0]


@given(st.integers(0, 2**32))
def test_junctions_agree_with_all_pairs(seed):
    structure = cg.analyze_structure(clutter(np.random.default_rng(seed), 300, (250, 250)))
    ends = np.asarray(structure.lines).reshape(-1, 2, 2)
    units = (ends[:, 1] - ends[:, 0]) / structure.lines.lengths[:, None]
    gaps = np.linalg.norm(ends[:, None, :, None] - ends[None, :, None], axis=-1).min(axis=(2, 3))
    expected = np.argwhere(np.triu((gaps < 5) & (np.abs(units @ units.T) < 0.5)))
    assert sorted(structure.l_junctions.lines.tolist()) == expected.tolist()
    assert structure.features[0] == len(np.unique(expected)) / len(ends)


@given(st.integers(0, 2**32))
def test_the_spanning_forest_agrees_with_networkx(seed):
    rng = np.random.default_rng(seed)
    starts = rng.integers(0, 9, (150, 2))
    rows = np.c_[starts, starts + rng.choice([(1, 0), (0, 1), (1, 1), (-1, 2)], 150)] * 40.0
    structure = cg.analyze_structure(rows + rng.normal(0, 0.5, rows.shape))
    graph, own = nx.MultiGraph(structure.graph.edges.tolist()), structure.graph
    for a, b, data in graph.edges(data=True):
        data["weight"] = graph.degree(a) + graph.degree(b)
    assert own.weights[own.in_tree].sum() == nx.maximum_spanning_tree(graph).size("weight")
    assert nx.is_forest(nx.MultiGraph(own.edges[own.in_tree].tolist()))
    rank = len(own.edges) - len(graph) + nx.number_connected_components(graph)
    assert structure.counts["circuits"] == rank
    assert all(shapely.Polygon(corners).area > 0 for corners in structure.polygons)


def test_a_facade_of_twenty_thousand_lines_is_one_group():
    x = 8.0 * np.arange(20_000)
    structure = cg.analyze_structure(np.c_[x, 0 * x, x, 0 * x + 5000])
    assert [len(group) for group in structure.parallel_groups] == [20_000]


@pytest.mark.parametrize("shape", [(1, 1), (200, 300), (1, 5000), (5000, 2), (0, 4)])
def test_no_lines_give_zeros(shape):
    structure = cg.analyze_structure(np.zeros(shape, np.uint8))
    assert not structure.features.any() and not any(structure.counts.values())
    assert all(structure.layer(name).shape == (0, 4) for name in LAYERS)


@pytest.mark.parametrize("orientation", [1, 6])
def test_results_are_in_the_pixels_of_the_upright_photo(tmp_path, orientation):
    picture, exif = np.zeros((2000, 3000), np.uint8), Image.Exif()
    picture[400:1200, 600:2000], exif[274] = 200, orientation
    path = save(tmp_path / "box.jpg", np.rot90(picture) if orientation == 6 else picture, exif=exif)
    structure = cg.analyze_structure(path)
    box = [(599.5, 399.5), (1999.5, 399.5), (1999.5, 1199.5), (599.5, 1199.5)]
    assert structure.image_size == (3000, 2000)
    assert np.abs(structure.polygons[0] - box).max() < 2


def test_threads_channel_order_and_pickling_change_nothing(temple):
    one = cg.analyze_structure(temple, threads=1)
    other = pickle.loads(pickle.dumps(cg.analyze_structure(temple[..., ::-1], threads=3)))
    assert one.counts == other.counts and one.lines == other.lines
    assert one._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_is_drawn_on_its_lines_alone(name):
    picture = facade(0)
    structure = cg.analyze_structure(picture)
    drawn = np.asarray(cg.draw(picture, structure, layers=name))
    y, x = np.nonzero((drawn != picture[..., None]).any(axis=2))
    lines = shapely.multilinestrings(shapely.linestrings(structure.layer(name).reshape(-1, 2, 2)))
    assert len(x) > lines.length / 2 and shapely.distance(shapely.points(x, y), lines).max() < 3


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="l_angle"):
        cg.Thresholds(l_angle=100)
    with pytest.raises(ValueError, match="NaN"):
        cg.analyze_structure([[0, 0, np.nan, 1]])
    with pytest.raises(ValueError, match="no layer 'roofs'"):
        cg.analyze_structure([BASE]).layer("roofs")
