"""Each format is read back by someone else's reader."""

import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import resvg_py
import shapely
import supervision
from PIL import Image
from pycocotools.coco import COCO
from skimage.measure import points_in_poly, regionprops

import convexgroups as cg
from pictures import QUAD, disc, painted, save

CENTRE = shapely.Polygon(QUAD).centroid.coords[0]


@pytest.fixture
def groups(tmp_path):
    return cg.find_groups(save(tmp_path / "images" / "page.png"))


def centre_of(mask):
    return np.argwhere(mask).mean(axis=0)[::-1]


def test_json_loads_back_equal(tmp_path, temple):
    for groups in (cg.find_groups(temple, min_score=0), cg.group_segments([])):
        groups.save(tmp_path / "a.json")
        loaded = cg.Groups.load(tmp_path / "a.json")
        assert (loaded, loaded.stats, loaded.image_size) == (
            groups,
            groups.stats,
            groups.image_size,
        )


def test_the_first_json_version_still_loads():
    (group,) = cg.Groups.load(Path(__file__).parent / "stored" / "groups-1.json")
    assert np.abs(group.vertices - QUAD).max() < 0.3 and len(group.segments) == 4


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 2}, "upgrade"), ({"format": "x"}, "not a"), ({"groups": [{}]}, "damaged")],
)
def test_other_json_is_refused(tmp_path, groups, change, cause):
    groups.save(path := tmp_path / "a.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=cause):
        cg.Groups.load(path)


def test_geojson(tmp_path, groups):
    groups.save(tmp_path / "a.geojson")
    (polygon,) = shapely.from_geojson((tmp_path / "a.geojson").read_text()).geoms
    assert polygon.exterior.is_ccw and polygon.hausdorff_distance(shapely.Polygon(QUAD)) < 0.2


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_coco(tmp_path, groups):
    groups.save(tmp_path / "a.json", format="coco", label="page")
    coco = COCO(tmp_path / "a.json")
    mask = coco.annToMask(annotation := coco.anns[1])
    assert centre_of(mask) == pytest.approx(CENTRE, abs=0.15)
    assert annotation["area"] == pytest.approx(mask.sum(), rel=0.005)
    assert annotation["bbox"] == pytest.approx([49.4, 43.3, 202.7, 158.6], abs=0.2)
    assert (coco.imgs[1]["file_name"], coco.cats[1]["name"]) == ("images/page.png", "page")


def assert_supervision_reads_the_quad(dataset):
    ((_, picture, detections),) = dataset
    assert picture.shape[:2] == (240, 320)
    # It rounds vertices, and QUAD's round differently without the half pixel.
    expected = cv2.fillPoly(
        np.zeros((240, 320), np.uint8), [np.rint(QUAD + 0.5).astype(np.int32)], 1
    )
    assert np.array_equal(detections.mask[0], expected)


def test_yolo(tmp_path, groups, command):
    command("find", "images", "-o", ".", "--format", "yolo", "--label", "a: b")
    folders = (str(tmp_path / name) for name in ("images", "labels", "data.yaml"))
    dataset = supervision.DetectionDataset.from_yolo(*folders, force_masks=True)
    assert_supervision_reads_the_quad(dataset)
    assert dataset.classes == ["a: b"]


def test_labelme(tmp_path, groups):
    groups.save(tmp_path / "images" / "page.json", format="labelme")
    folder = str(tmp_path / "images")
    assert_supervision_reads_the_quad(
        supervision.DetectionDataset.from_labelme(folder, folder, force_masks=True)
    )


def test_svg_lines_up_with_the_pixels(tmp_path):
    picture = np.zeros((240, 320), np.uint8)
    picture[60:180, 80:240] = 200
    cg.find_groups(picture).save(tmp_path / "a.svg")
    png = resvg_py.svg_to_bytes(svg_path=str(tmp_path / "a.svg"))
    alpha = np.asarray(Image.open(io.BytesIO(bytes(png))))[120, :160, 3]
    assert np.flatnonzero(alpha > 200).tolist() == [79, 80] and (alpha > 40).sum() == 2


def test_csv(tmp_path, groups):
    groups.save(tmp_path / "a.csv")
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    polygon = shapely.from_wkt(row["wkt"])
    numbers = [float(row[name]) for name in ("area", "perimeter", "centroid_x", "centroid_y")]
    assert numbers == pytest.approx([polygon.area, polygon.length, *CENTRE], rel=1e-3)


def test_file_names_stay_text(tmp_path, groups):
    groups.path = '=1+2"><script>&é\x1b\udcff.png'
    groups.save(tmp_path / "a.svg")
    groups.save(tmp_path / "a.csv")
    tags = {e.tag.split("}")[1] for e in ElementTree.parse(tmp_path / "a.svg").iter()}
    assert tags == {"svg", "title", "image", "g", "polygon"}
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert row["path"] == "'=1+2\"><script>&é\\x1b\\udcff.png"


def test_training_labels_are_cut_to_the_photo(tmp_path):
    corners = np.array([[-40, 10], [50, 10], [50, 90]])
    groups = cg.group_segments(np.c_[corners, np.roll(corners, -1, axis=0)])
    with pytest.raises(ValueError, match="image_size"):
        groups.save(tmp_path / "a.txt")
    groups.image_size = (100, 100)
    groups.save(tmp_path / "a.txt")
    outline = shapely.Polygon(np.loadtxt(tmp_path / "a.txt")[1:].reshape(-1, 2) * 100)
    assert (
        outline.hausdorff_distance(shapely.Polygon(corners + 0.5) & shapely.box(0, 0, 100, 100))
        < 1e-3
    )


def test_saving_spares_the_photo_and_leaves_no_scraps(tmp_path, groups):
    with pytest.raises(ValueError, match="photo itself"):
        groups.save(groups.path, format="json")
    with pytest.raises(OSError, match="images"):
        groups.save(tmp_path / "images", format="json")
    assert [path.name for path in tmp_path.iterdir()] == ["images"]


def test_labels_and_contours():
    picture = painted(QUAD)
    picture[painted(disc(150, 120, 30))[..., 0] > 128] = 90
    groups = cg.find_groups(picture)
    labels, centres = groups.labels(), np.indices((320, 240)).T.reshape(-1, 2)
    outer, inner = np.argsort([-group.area for group in groups])
    assert np.array_equal((labels > 0).ravel(), points_in_poly(centres, groups[outer].vertices))
    assert regionprops(labels)[inner].centroid == pytest.approx((120, 150), abs=0.1)
    filled = cv2.drawContours(np.zeros((240, 320), np.uint8), groups.contours(), int(outer), 1, -1)
    assert (filled != (labels > 0)).mean() < 0.01
