import cv2
import numpy as np
import pytest

import convexgroups as cg
from pictures import QUAD, disc, painted


def photographed(page, tilt):
    """The page through a pinhole camera, on a dark table."""
    rotation = cv2.Rodrigues(np.array(tilt))[0]
    height, width = page.shape
    to_world = np.c_[rotation[:, :2], rotation @ (-width / 2, -height / 2, 0) + (0, 0, 1100)]
    camera = np.array([[1300, 0, 600], [0, 1300, 450], [0, 0, 1]])
    return cv2.warpPerspective(page, camera @ to_world, (1200, 900), borderValue=30)


@pytest.mark.parametrize("tilt", [(0, 0, 0.2), (0.6, 0.3, 0.1), (-0.4, 0.5, -0.3)])
def test_a_page_comes_out_flat_upright_and_in_proportion(tilt):
    page = np.full((400, 600), 230, np.uint8)
    page[40:100, 60:180] = 60
    photo = photographed(page, tilt)
    flat = np.asarray(cg.crop(photo, cg.find_groups(photo, sides=4)[0]))
    assert flat.shape[1] / flat.shape[0] == pytest.approx(1.5, rel=0.02) and flat.shape[1] >= 700
    assert np.abs(cv2.resize(flat, (600, 400)).astype(int) - page)[2:-2, 2:-2].mean() < 1.5


def test_an_aligned_box_keeps_its_pixels(temple):
    corners = np.array([[100, 50], [300, 50], [300, 170], [100, 170]]) - 0.5
    assert np.array_equal(cg.crop(temple, corners), temple[50:170, 100:300])
    assert np.array_equal(cg.crop(temple, corners[::-1], margin=10), temple[40:180, 90:310])
    assert cg.crop(temple, corners, aspect=1).size == (200, 200)


@pytest.mark.parametrize("margin", [0, 8, -8])
def test_other_shapes_come_out_masked(margin):
    cut = np.asarray(cg.crop(painted(disc(160, 120, 50)), disc(160, 120, 50), margin=margin))
    assert (cut[..., 3] == 255).sum() == pytest.approx(np.pi * (50 + margin) ** 2, rel=0.03)
    assert not cut[0, 0].any() and cut[50, 50].tolist() == [220, 200, 180, 255]


def test_what_cannot_be_cropped_is_named():
    for shape, options, cause in [(QUAD[:2], {}, "area"), (QUAD, {"margin": -500}, "margin")]:
        with pytest.raises(ValueError, match=cause):
            cg.crop(painted(QUAD), shape, **options)
