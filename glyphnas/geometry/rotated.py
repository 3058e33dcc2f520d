"""Rotated rectangles, as EAST predicts them."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

QUARTER_TURN = np.pi / 2


class RotatedBox(NamedTuple):
    """`angle` is in radians within ±π/4, clockwise on the screen; `width` lies along it."""

    x: float
    y: float
    width: float
    height: float
    angle: float


def tightest_box(points: NDArray[np.floating]) -> RotatedBox:
    """Only OpenCV's corners are used: the meaning of its angle differs between versions."""
    corners = cv2.boxPoints(cv2.minAreaRect(points.astype(np.float32)))
    first, second = corners[1] - corners[0], corners[2] - corners[1]
    if np.hypot(*first) < np.hypot(*second):
        first, second = second, first  # the longer edge has a direction even in a flat box
    angle = float(np.arctan2(first[1], first[0]))
    turns = round(angle / QUARTER_TURN)
    width, height = (second, first) if turns % 2 else (first, second)
    x, y = corners.mean(axis=0).tolist()
    return RotatedBox(
        x, y, float(np.hypot(*width)), float(np.hypot(*height)), angle - turns * QUARTER_TURN
    )


def turn(
    x: NDArray[np.floating], y: NDArray[np.floating], angle: NDArray[np.floating] | float
) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """Points turned clockwise about the origin. Turning by −angle enters a box's own frame."""
    cos, sin = np.cos(angle), np.sin(angle)
    return x * cos - y * sin, x * sin + y * cos


def corners_about(
    x: NDArray[np.floating],
    y: NDArray[np.floating],
    distances: NDArray[np.floating],
    angle: NDArray[np.floating],
) -> NDArray[np.float64]:
    """(N, 4, 2) quads, from points and their (4, N) distances to top, right, bottom and left."""
    top, right, bottom, left = distances
    u, v = turn(
        np.stack([-left, right, right, -left]), np.stack([-top, -top, bottom, bottom]), angle
    )
    return np.ascontiguousarray(np.stack([(x + u).T, (y + v).T], axis=-1), np.float64)


def box_corners(boxes: NDArray[np.floating]) -> NDArray[np.float64]:
    """(N, 4, 2) quads from (N, 5) rows of x, y, width, height and angle."""
    x, y, width, height, angle = boxes.T
    return corners_about(x, y, np.stack([height, width, height, width]) / 2, angle)


def upright_box(points: NDArray[np.floating]) -> RotatedBox:
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return RotatedBox((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, 0)
