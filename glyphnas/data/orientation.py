"""EXIF orientation: between a picture's stored pixels and the upright ones that a viewer shows."""

import numpy as np
from numpy.typing import NDArray

# From stored to upright: (swap the axes, then mirror x, then mirror y).
_STEPS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


def swaps_sides(orientation: int) -> bool:
    return _STEPS[orientation][0]


def inverse(orientation: int) -> int:
    """The orientation that leads from upright back to stored."""
    return {6: 8, 8: 6}.get(orientation, orientation)


def turn_pixels(pixels: NDArray[np.uint8], orientation: int) -> NDArray[np.uint8]:
    swap, mirror_x, mirror_y = _STEPS[orientation]
    if swap:
        pixels = pixels.swapaxes(0, 1)
    return np.ascontiguousarray(pixels[:: -1 if mirror_y else 1, :: -1 if mirror_x else 1])


def turn_points(
    points: NDArray[np.floating], orientation: int, size: tuple[int, int]
) -> NDArray[np.floating]:
    """Where (K, 2) points go when `turn_pixels` turns a picture of this (width, height)."""
    swap, *mirrors = _STEPS[orientation]
    if swap:
        points, size = points[:, ::-1], (size[1], size[0])
    return np.where(mirrors, np.array(size) - points, points)
