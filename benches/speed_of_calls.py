"""Times the calls that have no target, beside the plain recipe where there is one."""

import json
import math
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import convexgroups as cg
from measuring import milliseconds, print_table
from shape_peers import contours


def rivals(photo, folder):
    """For each call, a run of it and perhaps one of its peer."""
    groups, lines = cg.find_groups(photo, min_score=0, limit=100), cg.detect_segments(photo)
    quad = np.array([[0.2, 0.1], [0.8, 0.2], [0.9, 0.9], [0.1, 0.8]]) * photo.shape[1::-1]
    Image.fromarray(photo).save(jpeg := f"{folder}/a.jpg", quality=92)
    groups.save(saved := f"{folder}/saved.json")
    document, flat = json.loads(Path(saved).read_text()), cg.crop(photo, quad).size
    upright = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * flat
    warp = cv2.getPerspectiveTransform(np.float32(quad), np.float32(upright))
    pen, ends = math.ceil(max(photo.shape) / 1200), np.int32(lines).reshape(-1, 2, 2)

    def polylines(paths, closed, width):
        cv2.polylines(photo.copy(), paths, closed, (0, 255, 0), width, cv2.LINE_AA)

    def filled():
        labels = np.zeros(photo.shape[:2], np.int32)
        for label, outline in enumerate(groups.contours(), 1):
            cv2.fillConvexPoly(labels, outline, label)

    return {
        "`fold_lines`": [lambda: cg.fold_lines(lines)],
        "`normalised_affinities`": [lambda: cg.normalised_affinities(lines, threads=1)],
        "`group_segments`": [lambda: cg.group_segments(lines, threads=1)],
        "`group_by_coverage`": [lambda: cg.group_by_coverage(lines, threads=1)],
        "`analyze_structure`": [lambda: cg.analyze_structure(photo, threads=1)],
        "`classify`": [lambda: cg.classify(photo, threads=1)],
        "`find_groups`, `sides=4` (`contours`)": [
            lambda: cg.find_groups(photo, sides=4, threads=1),
            lambda: contours(photo),
        ],
        "`read_image` (`imread`)": [lambda: cg.read_image(jpeg), lambda: cv2.imread(jpeg)],
        "`crop` (`warpPerspective`)": [
            lambda: cg.crop(photo, quad),
            lambda: cv2.warpPerspective(photo, warp, flat, flags=cv2.INTER_CUBIC),
        ],
        "`draw`, all segments (`polylines`)": [
            lambda: cg.draw(photo, lines),
            lambda: polylines(ends, False, pen),
        ],
        "`draw`, 100 groups (`polylines`)": [
            lambda: cg.draw(photo, groups),
            lambda: polylines(groups.contours(), True, pen + 1),
        ],
        "`labels`, 100 groups (`fillConvexPoly`)": [groups.labels, filled],
        "`save`, 100 groups (`json.dumps`)": [
            lambda: groups.save(f"{folder}/a.json"),
            lambda: json.dumps(document),
        ],
        "`save` as COCO": [lambda: groups.save(f"{folder}/a.json", "coco")],
        "`Groups.load`": [lambda: cg.Groups.load(saved)],
    }


def other_calls(inputs):
    def times(runs):
        return [*milliseconds([lambda _, run=run: run() for run in runs], [None])[:, 0], ""][:2]

    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            {name: times(runs) for name, runs in rivals(photo, folder).items()}
            for photo in (inputs.small[0], inputs.twelve_megapixels[0])
        )
    header = ["Call (peer)", "640x480, ms", "Peer", "12 MP, ms", "Peer"]
    print_table(header, ((name, *small[name], *large[name]) for name in small))
