import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import convexgroups as cg
import drawn_segments
from pictures import assert_well_formed, iou
from score_shapes import score_set

SQUARE = np.array([[0, 0, 80, 0], [80, 0, 80, 80], [80, 80, 0, 80], [0, 80, 0, 0]], float)
SEARCHES = [cg.group_segments, cg.group_by_coverage]
seeds = st.integers(0, 2**32)


@pytest.mark.parametrize("search", SEARCHES)
def test_a_square_is_found_once_despite_repeats_and_points(search):
    groups = search(np.vstack([SQUARE, SQUARE[:, [2, 3, 0, 1]], [[5, 5, 5, 5]]]))
    assert [g.vertices.tolist() for g in groups] == [[[0, 0], [80, 0], [80, 80], [0, 80]]]
    assert groups[0].coverage == pytest.approx(1) and len(groups[0].segments) == 4
    assert groups.stats.complete and groups.stats.nodes >= 4 and groups.stats.distinct == 1


@pytest.mark.parametrize("search", SEARCHES)
def test_open_and_concave_chains_are_no_groups(search):
    corners = np.array([[0, 0], [400, 0], [400, 400], [200, 100], [0, 400]])
    assert len(search(np.c_[corners, np.roll(corners, -1, axis=0)])) == 0
    assert len(search(SQUARE[:3] * 3)) == len(search([])) == 0


@pytest.mark.parametrize("opaque", [False, True])
def test_broken_polygons_come_first_among_clutter(opaque):
    scenes = {seed: drawn_segments.scene(seed, opaque=opaque) for seed in range(30)}
    found = {seed: [g.vertices for g in cg.group_segments(s[0])] for seed, s in scenes.items()}
    assert score_set(found, {seed: s[1] for seed, s in scenes.items()}).top >= 0.9


@given(
    st.lists(st.tuples(*[st.integers(0, 6)] * 4), max_size=25), st.sampled_from([1e-9, 4, 15, 1e7])
)
def test_degenerate_line_sets_give_convex_polygons(rows, scale):
    rows = np.reshape(rows, (-1, 4)) * scale
    assert_well_formed(cg.group_segments(rows, threshold=1.1))
    assert_well_formed(cg.group_by_coverage(rows, min_coverage=0.7, max_nodes=20_000))
    assert np.isfinite(cg.fold_lines(rows)).all()


@given(seeds, st.integers(0, 3), st.tuples(*[st.floats(-5000, 5000)] * 2))
def test_groups_follow_a_shift_and_quarter_turns(seed, turns, shift):
    rows, _ = drawn_segments.scene(seed)
    turn = np.linalg.matrix_power([[0, 1], [-1, 0]], turns)
    before = cg.group_segments(rows)
    after = cg.group_segments((rows.reshape(-1, 2) @ turn + shift).reshape(-1, 4))
    assert_well_formed(after)
    assert len(before) == len(after) > 0
    for a, b in zip(before, after, strict=True):
        assert iou(a.vertices @ turn + shift, b) > 0.9999 and a.score == pytest.approx(b.score)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("max_nodes", [6000, 10**6])
def test_threads_change_nothing(temple, search, max_nodes):
    lines = cg.detect_segments(temple, min_length=6)
    one, many = (search(lines, max_nodes=max_nodes, threads=threads) for threads in (1, 4))
    assert one == many and one.stats == many.stats and one.stats.nodes <= max_nodes


def rings():
    angles = np.linspace(0, 2 * np.pi, 41)
    unit = np.c_[np.cos(angles), np.sin(angles)]
    return np.vstack([np.c_[unit[:-1], unit[1:]] * radius for radius in np.arange(60, 90, 1.5)])


def grid():
    x, y = np.indices((40, 40)).reshape(2, -1) * 12
    return np.vstack([np.c_[x, y, x + 12, y], np.c_[x, y, x, y + 12]])


def noise():
    return drawn_segments.clutter(np.random.default_rng(0), 20_000)


@pytest.mark.parametrize("lines", [rings, grid, noise])
@pytest.mark.parametrize("search", SEARCHES)
def test_hard_line_sets_keep_to_the_budget(lines, search):
    groups = search(lines(), max_nodes=200_000)
    assert groups.stats.nodes <= 200_000
    assert_well_formed(groups)


def test_a_spent_budget_is_reported_and_starves_no_corner():
    groups = cg.group_by_coverage(np.vstack([rings(), SQUARE + 500]), max_nodes=50_000)
    assert not groups.stats.complete
    assert any(iou(group, SQUARE[:, :2] + 500) > 0.99 for group in groups)


def test_search_control_saves_nodes():
    lines, loose = rings()[:80], {"threshold": 1.2, "max_nodes": 10**8}
    pruned, plain = (cg.group_segments(lines, prune=p, **loose).stats for p in (True, False))
    rising = cg.group_segments(lines, prune=False, threshold_step=1e-4, **loose).stats
    assert pruned.nodes * 100 < plain.nodes and rising.nodes * 10 < plain.nodes


def test_a_polygon_that_costs_more_than_free_lines_is_dropped():
    def crossed(count):
        return np.vstack([SQUARE * 3, *([[-60, y, 300, y]] for y in (80, 120, 160)[:count])])

    # The square saves 8, and each line across it costs 4.
    assert [len(cg.group_segments(crossed(count))) for count in (2, 3)] == [1, 0]
    assert len(cg.group_segments(crossed(3), costs=cg.Costs(crossing_line=6))) == 1


def test_affinities_have_the_shape_of_figures_two_and_three(temple):
    lines = cg.fold_lines(cg.detect_segments(temple))
    usual = cg.normalised_affinities(lines) * 20
    flat = cg.normalised_affinities(lines, affinity=cg.Affinity(200, 200, 200)) * 20
    assert np.allclose(usual.mean(axis=1), 1)
    counts, edges = np.histogram(usual, 40, (0, 4))
    assert edges[counts.argmax() + 1] <= 1 and np.median(usual) < 1 and (usual > 1.5).mean() > 0.05
    assert (flat > 1.5).mean() < 0.01 and flat.std() < usual.std() / 4


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([[0, 0, 1]], "shape"), ([[0, 0, np.nan, 1]], "NaN"), ([[0, 0, 1e300, 1]], "within")],
)
@pytest.mark.parametrize("call", [*SEARCHES, cg.fold_lines, cg.normalised_affinities])
def test_bad_segments_are_refused(call, rows, cause):
    with pytest.raises(ValueError, match=cause):
        call(rows)


@pytest.mark.parametrize("option", [{"threads": 0}, {"tolerance": np.nan}, {"max_nodes": -1}])
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        cg.group_segments(SQUARE, **option)
