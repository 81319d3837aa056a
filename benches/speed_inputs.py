"""What the speed benchmark runs on: photos of many sizes, and drawn inputs that are hard."""

from functools import cached_property
from itertools import cycle, islice

import cv2
import numpy as np
from PIL import Image

from photo_sets import grey, photos_in, resized, rgb, shape_photos

KINDS = ("photo", "drawing", "noise", "grid", "blank")


def decode(path):
    with Image.open(path) as image:
        image.load()


def line_drawing(size):
    rng, paper = np.random.default_rng(0), np.full((size[1], size[0], 3), 255, np.uint8)
    reach, pen = size[0] // 8, max(1, size[0] // 1000)
    for place, centre in enumerate(rng.integers((0, 0), size, (60, 2))):
        corners = cv2.boxPoints((centre.tolist(), rng.uniform(0.3, 1, 2) * reach, place * 15))
        cv2.polylines(paper, [corners.astype(np.int32)], True, (0, 0, 0), pen, cv2.LINE_AA)
        cv2.circle(paper, centre.tolist(), reach // 5, (0, 0, 0), pen, cv2.LINE_AA)
    return paper


class Inputs:
    def __init__(self, data):
        self.data = data
        self.small_files = sorted(data.glob("lines/york/*.jpg"))
        self.small = list(map(rgb, self.small_files))
        self.large = list(photos_in(data / "lines" / "large").values())
        self.small_grey, self.large_grey = (list(map(grey, p)) for p in (self.small, self.large))
        self.grey_512 = [resized(photo, (512, 384)) for photo in self.small_grey]

    @cached_property
    def labelled(self):
        return [photo.image for photo in shape_photos(self.data / "shapes")]

    @cached_property
    def twelve_megapixels(self):
        sharp = [photo for photo in self.large if photo.size > 3 * 7e6]
        return [resized(p, (4000, 3000) if p.shape[1] > len(p) else (3000, 4000)) for p in sharp]

    def of_kind(self, kind, size):
        width, height = size
        if kind == "photo":
            photo = self.twelve_megapixels[0]
            return np.tile(photo, (2, 2, 1)) if width > 4000 else resized(photo, size)
        if kind == "drawing":
            return line_drawing(size)
        if kind == "noise":
            return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
        if kind == "blank":
            return np.full((height, width, 3), 200, np.uint8)
        is_line = (np.arange(height)[:, None] % 16 < 2) | (np.arange(width) % 16 < 2)
        return np.dstack([np.where(is_line, 30, 220).astype(np.uint8)] * 3)

    def write_jpegs(self, folder, count):
        folder.mkdir()
        for number, photo in enumerate(islice(cycle(self.twelve_megapixels), count)):
            Image.fromarray(photo).save(folder / f"{number}.jpg", quality=92)
        return folder
