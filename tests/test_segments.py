import pickle

import cv2
import numpy as np
import pytest
import shapely

import convexgroups as cg
import user_cases as draw
from pictures import disc, painted


@pytest.mark.parametrize("degrees", [0, 1, 11, 21.8, 22.5, 30, 44, 45, 46, 67.5, 90, 135, 200, 315])
@pytest.mark.parametrize("shift", [0, 0.2, 0.5, 0.75])
def test_a_clean_edge_is_one_segment_within_a_tenth_of_a_pixel(degrees, shift):
    along = draw.direction(np.radians(degrees))
    across, centre = along[::-1] * (-1, 1), np.array([160.0, 120.0])
    centre += shift * across
    half_plane = [centre + 900 * (a * along + b * across) for a, b in draw.box(-1, 0, 1, 1)]
    (segment,) = cg.detect_segments(painted(half_plane))
    assert np.abs((segment.reshape(2, 2) - centre) @ across).max() < 0.1
    # It spans the picture, with the dark side on its right.
    assert (segment[2:] - segment[:2]) @ along < -230


def test_strength_follows_contrast_and_min_length_filters():
    picture = np.full((100, 200), 100, np.uint8)
    picture[20:80, 20:50], picture[20:80, 120:150] = 140, 220
    found = cg.detect_segments(picture, min_length=40)
    assert len(found) == 4 and len(cg.detect_segments(picture)) == 8
    weak, strong = (found[side].strengths.mean() for side in (found[:, 0] < 99, found[:, 0] > 99))
    assert strong / weak == pytest.approx(3, rel=0.05)


def test_segments_follow_a_discs_rim():
    found = cg.detect_segments(painted(disc(160, 120, 80)), min_length=5)
    assert found.lengths.sum() > 0.96 * 2 * np.pi * 80
    ends = np.asarray(found).reshape(-1, 2)
    assert np.abs(np.linalg.norm(ends - (160, 120), axis=1) - 80).max() < 1.5


def test_a_thin_stroke_gives_both_its_sides():
    picture = np.full((60, 200), 230, np.uint8)
    picture[30, 20:180] = 20
    assert sorted(cg.detect_segments(picture)[:, 1].round()) == [29, 31]


def test_threads_and_channel_order_change_nothing(temple):
    large = cv2.resize(temple, None, fx=2, fy=2)
    assert cg.detect_segments(large, threads=1) == cg.detect_segments(large[..., ::-1], threads=5)


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (1, 500), (500, 1), (3, 3), (90, 90, 3)])
def test_blank_and_tiny_pictures_give_nothing(shape):
    picture = np.full(shape, 77, np.uint8)
    assert np.asarray(cg.detect_segments(picture)).shape == (0, 4)
    assert len(cg.find_groups(picture, min_score=0)) == 0


def test_folding_takes_opencvs_segments():
    picture = np.zeros((100, 300), np.uint8)
    picture[50:, 20:280] = 200
    picture[:, 149:151] = 0
    theirs = cv2.createLineSegmentDetector().detect(picture)[0]
    assert cg.fold_lines(theirs, max_gap=2).lengths.max() < 150
    longest = max(
        shapely.linestrings(np.reshape(cg.fold_lines(theirs, max_gap=8), (-1, 2, 2))),
        key=shapely.length,
    )
    assert longest.hausdorff_distance(shapely.LineString([(19.5, 49.5), (279.5, 49.5)])) < 2.5
    assert len(cg.fold_lines(None)) == len(cg.fold_lines([])) == 0


def test_folding_a_heap_of_repeats():
    rows = np.tile([[0, 0, 50, 0], [7, 7, 7, 7]], (50_000, 1))
    assert np.asarray(cg.fold_lines(rows)).tolist() == [[0, 0, 50, 0]]


def test_results_pickle_and_show_a_picture(temple):
    for result in (cg.detect_segments(temple), cg.find_groups(temple), cg.find_groups(temple)[0]):
        assert pickle.loads(pickle.dumps(result)) == result
        assert result._repr_png_().startswith(b"\x89PNG")


def test_drawing_marks_the_segments_and_leaves_the_input():
    picture = np.zeros((50, 80), np.uint8)
    drawn = np.asarray(cg.draw(picture, [[10, 20, 70, 20]]))
    assert drawn[20, 12:68, 1].min() > 200 and not drawn[25:].any() and not picture.any()
