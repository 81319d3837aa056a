"""Groups in the formats that other tools read.

JSON, GeoJSON and CSV keep our coordinates. COCO, YOLO, LabelMe and SVG measure from a pixel's
corner, so theirs are half a pixel more.
"""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from . import _core
from ._files import read_document, write_atomically
from ._text import csv_text, render
from .groups import Group, Groups, Stats, pack
from .segments import Floats

KIND, VERSION = "convexgroups-groups", 1


@dataclass(frozen=True)
class Target:
    """Where a file goes, and what it calls the shapes."""

    folder: Path
    """Photos are named relative to this."""
    label: str

    def name(self, groups: Groups) -> str:
        if groups.path is None:
            return ""
        try:
            return Path(os.path.relpath(groups.path, self.folder)).as_posix()
        except ValueError:  # On another drive.
            return Path(groups.path).absolute().as_posix()


def document(groups: Groups) -> dict[str, Any]:
    width, height = groups.image_size or (None, None)
    items = [
        {"vertices": g.vertices.tolist(), **_properties(g), "segments": g.segments.tolist()}
        for g in groups
    ]
    return {
        "format": KIND,
        "version": VERSION,
        "path": groups.path,
        "width": width,
        "height": height,
        "stats": asdict(groups.stats),
        "groups": items,
    }


def load(path: str | os.PathLike[str]) -> Groups:
    saved = read_document(path, KIND, VERSION)

    def group(item: dict[str, Any]) -> Group:
        vertices = np.array(item["vertices"], float).reshape(-1, 2)
        segments = np.array(item["segments"], float).reshape(-1, 4)
        _core.convex_hull(vertices)  # Refuses what is no polygon.
        return Group(vertices, item["score"], item["coverage"], segments, item["on_border"])

    try:
        size = (int(saved["width"]), int(saved["height"])) if saved["width"] else None
        arrays = pack([group(item) for item in saved["groups"]])
        return Groups(arrays, Stats(**saved["stats"]), size, saved["path"])
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path}: damaged {KIND} file: {error!r}") from None


def _properties(group: Group) -> dict[str, Any]:
    return {name: getattr(group, name) for name in ("score", "coverage", "area", "on_border")}


def feature_collection(groups: Groups) -> dict[str, Any]:
    features = [
        {"type": "Feature", "geometry": group.__geo_interface__, "properties": _properties(group)}
        for group in groups
    ]
    return {"type": "FeatureCollection", "features": features}


def _size(groups: Groups) -> tuple[int, int]:
    if groups.image_size is None:
        raise ValueError(
            "this format needs the photo's size: set groups.image_size = (width, height)"
        )
    return groups.image_size


def _visible(groups: Groups) -> list[tuple[Group, Floats]]:
    """Each outline from the pixels' corners, cut to the photo, as training labels must be."""
    outlines = ((g, _core.clipped(g.vertices + 0.5, *_size(groups))) for g in groups)
    return [(group, points) for group, points in outlines if len(points)]


def _coco(photos: Sequence[Groups], target: Target) -> str:
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for image_id, groups in enumerate(photos, 1):
        width, height = _size(groups)
        name = target.name(groups)
        images.append({"id": image_id, "file_name": name, "width": width, "height": height})
        for group, points in _visible(groups):
            annotation = {
                "id": len(annotations) + 1,
                "image_id": image_id,
                "category_id": 1,
                "segmentation": [points.round(3).ravel().tolist()],
                "bbox": np.r_[points.min(axis=0), np.ptp(points, axis=0)].round(3).tolist(),
                "area": Group(points, 0, 0, group.segments).area,
                "iscrowd": 0,
                "score": group.score,
            }
            annotations.append(annotation)
    return json.dumps(
        {
            "info": {"description": f"convexgroups {_core.__version__}"},
            "licenses": [],
            "categories": [{"id": 1, "name": target.label}],
            "images": images,
            "annotations": annotations,
        }
    )


def _yolo(photos: Sequence[Groups], _target: Target) -> str:
    size = _size(photos[0])
    shares = ((points / size).clip(0, 1).ravel() for _, points in _visible(photos[0]))
    return "".join("0 " + " ".join(f"{value:.7f}" for value in row) + "\n" for row in shares)


def _labelme(photos: Sequence[Groups], target: Target) -> str:
    width, height = _size(photos[0])
    common: dict[str, Any] = {"label": target.label, "shape_type": "polygon", "group_id": None}
    shapes = [
        {**common, "points": p.round(3).tolist(), "flags": {}} for _, p in _visible(photos[0])
    ]
    return json.dumps(
        {
            "version": "5.0.0",
            "flags": {},
            "shapes": shapes,
            "imagePath": target.name(photos[0]),
            "imageData": None,
            "imageHeight": height,
            "imageWidth": width,
        }
    )


def _svg(photos: Sequence[Groups], target: Target) -> str:
    (groups,), name = photos, target.name(photos[0])
    width, height = groups._frame()
    return render(
        "groups.svg",
        width=width,
        height=height,
        name=Path(name).name,
        link=quote(os.fsencode(name)),
        stroke=max(2, round(max(width, height) / 400)),
        polygons=[((g.vertices + 0.5).round(3).tolist(), round(g.score, 4)) for g in groups],
    )


def _csv(photos: Sequence[Groups], _target: Target) -> str:
    header = "path rank score coverage sides area perimeter centroid_x centroid_y on_border wkt"
    rows: list[Sequence[object]] = [header.split()]
    for groups in photos:
        for rank, g in enumerate(groups, 1):
            ring = ", ".join(f"{x:.3f} {y:.3f}" for x, y in g.__geo_interface__["coordinates"][0])
            numbers = (g.score, g.coverage, len(g.vertices), g.area, g.perimeter, *g.centroid)
            rounded = (round(value, 4) for value in numbers)
            rows.append((groups.path, rank, *rounded, int(g.on_border), f"POLYGON (({ring}))"))
    # Without the mark, Excel misreads every name that is not ASCII.
    return ("" if (text := csv_text(rows)).isascii() else "\ufeff") + text


@dataclass(frozen=True)
class Format:
    suffix: str
    text: Callable[[Sequence[Groups], Target], str]
    holds_many: bool = False
    """Whether one file can hold several photos."""


FORMATS = {
    "json": Format(".json", lambda photos, _: json.dumps(document(photos[0]))),
    "geojson": Format(".geojson", lambda photos, _: json.dumps(feature_collection(photos[0]))),
    "coco": Format(".json", _coco, holds_many=True),
    "yolo": Format(".txt", _yolo),
    "labelme": Format(".json", _labelme),
    "svg": Format(".svg", _svg),
    "csv": Format(".csv", _csv, holds_many=True),
}


def save(groups: Groups, path: str | os.PathLike[str], name: str | None, label: str) -> None:
    path = Path(path)
    name = name or next((n for n, f in FORMATS.items() if f.suffix == path.suffix.lower()), None)
    if name not in FORMATS:
        raise ValueError(f"{path}: the format must be one of {', '.join(FORMATS)}, not {name!r}")
    if groups.path and path.exists() and Path(groups.path).exists() and path.samefile(groups.path):
        raise ValueError(f"{path}: is the photo itself, and is not overwritten")
    write_atomically(path, FORMATS[name].text([groups], Target(path.parent, label)).encode())
