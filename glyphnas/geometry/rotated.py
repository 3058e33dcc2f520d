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
