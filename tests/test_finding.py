import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import convexgroups as cg
import drawn_scenes
import user_cases as draw
from pictures import QUAD, assert_well_formed, corner_error, disc, iou, painted, regular

SEEDS = range(500, 510)


def solved(case, exactly=False):
    found = [group.vertices for group in cg.find_groups(case.image, sides=case.sides)]
    return draw.passes(case, found) and not (exactly and len(found) != len(case.shapes))


@pytest.mark.parametrize("name", [name for name in draw.CASES if name != "large_photo"])
def test_what_contour_recipes_get_wrong(name):
    assert sum(solved(draw.CASES[name](seed)) for seed in SEEDS) >= 9


@pytest.mark.parametrize("name", ["small_things", "outlines", "textured", "blurred", "cut_off"])
def test_the_default_score_gives_each_shape_and_nothing_else(name):
    assert sum(solved(drawn_scenes.SCENES[name](seed), exactly=True) for seed in SEEDS) >= 9


@pytest.mark.parametrize("seed", SEEDS)
def test_five_shapes_give_five_results(seed):
    assert solved(drawn_scenes.plain_table(seed, count=5), exactly=True)


@pytest.mark.parametrize("seed", range(504, 528))
def test_noise_gradients_and_walls_give_none(seed):
    assert len(cg.find_groups(drawn_scenes.nothing(seed).image)) == 0


def share_in_first(case):
    first = cg.find_groups(case.image, min_score=0)[: len(case.shapes)]
    return np.mean([max(iou(group, shape) for group in first) > 0.85 for shape in case.shapes])


@pytest.mark.parametrize(("name", "least"), [("tiles", 0.9), ("touching_discs", 0.7)])
def test_wholes_and_parts_rank_above_chance_unions(name, least):
    assert np.mean([share_in_first(drawn_scenes.SCENES[name](seed)) for seed in SEEDS]) >= least


@given(st.integers(0, 2**32), st.sampled_from([None, 4]))
def test_clean_corners_are_within_three_tenths_of_a_pixel(seed, sides):
    corners, _ = draw.sheet(np.random.default_rng(seed), (320, 240))
    (group,) = cg.find_groups(painted(corners), sides=sides)
    assert len(group.vertices) == 4 and corner_error(group, corners) < 0.3


@pytest.mark.parametrize("size", [(320, 240), (1000, 700), (2600, 2000)])
def test_a_pixel_aligned_box_is_exact_at_any_size(size):
    picture, (left, top) = np.zeros(size[::-1], np.uint8), (size[0] // 4 + 1, size[1] // 4)
    picture[top:-top, left:-left] = 200
    (group,) = cg.find_groups(picture)
    truth = draw.box(left, top, size[0] - left, size[1] - top) - 0.5
    assert np.abs(group.vertices - truth).max() < 0.2


def test_corners_are_within_a_pixel_in_a_soft_12_megapixel_photo():
    case = draw.large_photo(500)
    assert corner_error(cg.find_groups(case.image, sides=4)[0], case.shapes[0]) < 1


@pytest.mark.parametrize("width", [1, 2, 3, 5, 8, 12])
@pytest.mark.parametrize("sides", [None, 4])
def test_a_drawn_outline_gives_its_centre_line_once(width, sides):
    canvas = draw.blank(np.full(3, 240.0), (640, 480))
    outer, inner = (draw.cover(canvas, draw.grown(2 * QUAD, s * width / 2)) for s in (1, -1))
    draw.blend(canvas, outer - inner, np.full(3, 20.0))
    (group,) = cg.find_groups(draw.to_image(canvas), sides=sides)
    assert corner_error(group, 2 * QUAD) < 0.7


@pytest.mark.parametrize(("scale", "width"), [(8, 1), (12, 1), (12, 2), (25, 2), (25, 5)])
@pytest.mark.parametrize("sides", [None, 4])
def test_a_hairline_in_a_large_scan_gives_its_centre_line(scale, width, sides):
    scan, corners = np.full((240 * scale, 320 * scale), 235, np.uint8), np.rint(scale * QUAD)
    cv2.polylines(scan, [corners.astype(np.int32)], True, 20, width, cv2.LINE_AA)
    (group,) = cg.find_groups(scan, sides=sides)
    assert corner_error(group, corners) < 1


@pytest.mark.parametrize("radius", [12, 30, 100])
def test_a_disc_has_its_true_area(radius):
    (group,) = cg.find_groups(painted(disc(160, 120, radius)))
    assert group.area == pytest.approx(np.pi * radius**2, rel=0.025)
    assert group.centroid == pytest.approx((160, 120), abs=0.3)


@pytest.mark.parametrize("drawn", [3, 4, 5, 6, 8, 64])
def test_sides_tells_polygons_apart(drawn):
    picture = painted(regular(drawn))
    for asked in (3, 4, 5, 6, 8):
        found = cg.find_groups(picture, sides=asked)
        assert len(found) == (asked == drawn), asked
        assert all(corner_error(group, regular(drawn)) < 0.5 for group in found)


def test_filters():
    picture = painted(disc(60, 60, 30), draw.box(130, 30, 290, 130), draw.box(30, 150, 110, 260))

    def areas(**options):
        return sorted(round(group.area, -2) for group in cg.find_groups(picture, **options))

    left = np.zeros((240, 320), bool)
    left[:120, :120] = True
    assert areas() == [2800, 7200, 16000]
    assert areas(min_area=3000, max_area=9000) == [7200]
    assert areas(border=False) == [2800, 16000]
    assert areas(mask=left) == [2800]
    assert len(areas(limit=2)) == 2 and areas(limit=0) == []
    assert [round(g.area, -2) for g in cg.find_groups(picture) if g.on_border] == [7200]
    with pytest.raises(ValueError, match="mask"):
        cg.find_groups(picture, mask=left.T)


def test_outermost_leaves_out_nested_shapes():
    case = draw.nested_panels(500)
    (outer,) = cg.find_groups(case.image, outermost=True)
    assert len(cg.find_groups(case.image)) == 3 and iou(outer, case.shapes[0]) > 0.98


def test_a_small_min_area_finds_hundreds_of_small_things():
    picture = np.full((1500, 2000), 40, np.uint8)
    for x, y in np.indices((30, 22)).reshape(2, -1).T * 64 + 50:
        cv2.circle(picture, (int(x), int(y)), 7, 220, -1, cv2.LINE_AA)
    assert len(cg.find_groups(picture, min_area=100)) == 30 * 22


def test_results_are_the_same_for_any_threads_and_for_bgr(temple):
    groups = cg.find_groups(temple, min_score=0, threads=1)
    assert len(groups) > 50 and groups.stats.nodes > groups.stats.found > len(groups)
    assert_well_formed(groups)
    assert groups == cg.find_groups(temple[..., ::-1], min_score=0, threads=4)
    assert cg.find_groups(temple) == groups.filter(lambda group: group.score >= 0.5)


@given(st.integers(0, 2**32), st.integers(1, 90), st.integers(1, 90), st.sampled_from([None, 3, 4]))
def test_any_blocky_picture_gives_convex_polygons(seed, width, height, sides):
    rng = np.random.default_rng(seed)
    blocks = rng.integers(0, 256, (*rng.integers(1, 12, 2), 3), np.uint8)
    picture = cv2.resize(blocks, (width, height), interpolation=cv2.INTER_NEAREST)
    groups = cg.find_groups(picture, min_score=0, sides=sides, min_area=rng.choice([0, 1, 50]))
    assert_well_formed(groups)
    assert sides is None or all(len(group.vertices) == sides for group in groups)
