"""OpenCV's line detectors at their defaults, each as grey photo -> rows of x1, y1, x2, y2.

They need opencv-contrib-python-headless. Each detector is made once, as a careful user would.
"""

import cv2
import numpy as np

_EDGE_DRAWING = cv2.ximgproc.createEdgeDrawing()
_FAST = cv2.ximgproc.createFastLineDetector()
_LSD = cv2.createLineSegmentDetector()


def _rows(lines):
    return np.empty((0, 4)) if lines is None else lines.reshape(-1, 4)


def edge_drawing(grey):
    _EDGE_DRAWING.detectEdges(grey)
    return _rows(_EDGE_DRAWING.detectLines())


def fast_line_detector(grey):
    return _rows(_FAST.detect(grey))


def lsd(grey):
    return _rows(_LSD.detect(grey)[0])


PEERS = {"EdgeDrawing": edge_drawing, "FastLineDetector": fast_line_detector, "LSD": lsd}
