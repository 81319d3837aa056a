"""Today's ways to find convex shapes without training, each as RGB photo -> ranked polygons.

Usage: shape_peers.py SETS_FOLDER    (prints each peer's score and time on each set in it)

`contours` is the usual Canny recipe. `sweep` and `mser` are given more care than usual: they are
ranked by edge strength along the outline and cleared of duplicates.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from score_shapes import score_set

Image = NDArray[np.uint8]
Polygon = NDArray[np.float32]

WORKING_SIDE = 640
MIN_AREA = 100.0
MIN_SOLIDITY = 0.85


def _shrink(rgb: Image) -> tuple[Image, float]:
    scale = min(1.0, WORKING_SIDE / max(rgb.shape[:2]))
    return cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), scale


def _restore(hulls: Iterable[Polygon], scale: float) -> list[Polygon]:
    return [(hull + 0.5) / scale - 0.5 for hull in hulls]


def _convex_outlines(mask: Image) -> list[Polygon]:
    hulls = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        area = cv2.contourArea(contour)
        if MIN_AREA <= area <= 0.97 * mask.size:
            hull = cv2.convexHull(contour)
            if area >= MIN_SOLIDITY * cv2.contourArea(hull):
                hulls.append(hull.reshape(-1, 2).astype(np.float32))
    return hulls


def _by_edge_strength(hulls: list[Polygon], grey: Image) -> list[Polygon]:
    smooth = cv2.GaussianBlur(grey, (0, 0), 1.0)
    gradient = cv2.magnitude(*(cv2.Sobel(smooth, cv2.CV_32F, *d) for d in ((1, 0), (0, 1))))
    edges = np.sqrt(cv2.dilate(gradient, np.ones((3, 3), np.uint8)))

    def strength(hull: Polygon) -> float:
        ring = np.vstack([hull, hull[:1]])
        along = np.r_[0, np.cumsum(np.hypot(*np.diff(ring, axis=0).T))]
        x, y = (np.interp(np.linspace(0, along[-1], 64), along, c).astype(int) for c in ring.T)
        return float(np.sort(edges[y, x])[:32].mean() * np.sqrt(along[-1]))

    kept: list[Polygon] = []
    boxes = np.empty((0, 4))
    for hull in sorted(hulls, key=strength, reverse=True):
        box = np.r_[hull.min(axis=0), hull.max(axis=0)]
        size = np.tile(box[2:] - box[:2], 2)
        if not (np.abs(boxes - box) < 0.07 * size + 1).all(axis=1).any():
            kept.append(hull)
            boxes = np.vstack([boxes, box])
    return kept


def contours(rgb: Image) -> list[Polygon]:
    """Blur, Canny, close, findContours; largest first."""
    small, scale = _shrink(rgb)
    grey = cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), (5, 5), 0)
    edges = cv2.morphologyEx(cv2.Canny(grey, 30, 90), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return _restore(sorted(_convex_outlines(edges), key=cv2.contourArea, reverse=True), scale)


def sweep(rgb: Image) -> list[Polygon]:
    """findContours on Canny edges and ten thresholds of each colour channel."""
    small, scale = _shrink(rgb)
    hulls = []
    for channel in cv2.split(cv2.GaussianBlur(small, (5, 5), 0)):
        hulls += _convex_outlines(cv2.dilate(cv2.Canny(channel, 15, 50), None))
        for level in range(1, 11):
            hulls += _convex_outlines((channel >= level * 255 // 11).astype(np.uint8))
    return _restore(_by_edge_strength(hulls, cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)), scale)


def mser(rgb: Image) -> list[Polygon]:
    """Convex hulls of maximally stable extremal regions."""
    small, scale = _shrink(rgb)
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    detector = cv2.MSER_create(min_area=int(MIN_AREA), max_area=int(0.9 * grey.size))
    regions = detector.detectRegions(grey)[0]
    hulls = [cv2.convexHull(region).reshape(-1, 2).astype(np.float32) for region in regions]
    return _restore(_by_edge_strength([h for h in hulls if len(h) > 2], grey), scale)


PEERS: dict[str, Callable[[Image], list[Polygon]]] = {
    peer.__name__: peer for peer in (contours, sweep, mser)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    cv2.setNumThreads(1)
    for labels in sorted(parser.parse_args().sets.glob("*/truth.json")):
        truth = json.loads(labels.read_text())
        photos = {n: cv2.imread(str(labels.parent / n), cv2.IMREAD_COLOR_RGB) for n in truth}
        for name, peer in PEERS.items():
            start = time.process_time()
            found = {n: peer(rgb) for n, rgb in photos.items()}
            ms = 1e3 * (time.process_time() - start) / len(photos)
            print(f"{labels.parent.name:12} {name:9} {score_set(found, truth)} {ms:6.1f} ms")


if __name__ == "__main__":
    main()
