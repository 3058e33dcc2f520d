"""Polygons in a clean corner order, and the quadrilaterals that training makes of them.

x points right and y down, so a polygon that is clockwise on screen has a positive area.
Corners are handled as Python lists, which for four of them is several times faster than NumPy.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Corners = Sequence[Sequence[float]]


def signed_area(corners: Corners) -> float:
    """The shoelace area: positive where the corners run clockwise on screen."""
    x0, y0 = corners[0]  # measured from a corner, so that large coordinates lose no digits
    twice = last_x = last_y = 0.0
    for x, y in corners[1:]:
        x, y = x - x0, y - y0
        twice += last_x * y - x * last_y
        last_x, last_y = x, y
    return twice / 2


def clockwise(corners: Corners) -> Corners:
    """The same outline, clockwise from the same first corner; a bow-tie of four is untwisted."""
    if len(corners) == 4:
        a, b, c, d = corners
        if _cross(a, b, c, d):
            corners = [a, c, b, d]
        elif _cross(b, c, d, a):
            corners = [a, b, d, c]
    return corners if signed_area(corners) >= 0 else [corners[0], *corners[:0:-1]]


def _cross(a: Sequence[float], b: Sequence[float], c: Sequence[float], d: Sequence[float]) -> bool:
    """Whether the segments ab and cd cross."""
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = a, b, c, d
    ux, uy, vx, vy = bx - ax, by - ay, dx - cx, dy - cy
    return (ux * (cy - ay) - uy * (cx - ax)) * (ux * (dy - ay) - uy * (dx - ax)) < 0 and (
        vx * (ay - cy) - vy * (ax - cx)
    ) * (vx * (by - cy) - vy * (bx - cx)) < 0


def tightest_rectangle(polygon: ArrayLike) -> NDArray[np.float64]:
    """The (4, 2) corners of the smallest rotated rectangle around a polygon, from its top left."""
    import cv2  # scoring a results folder never needs it

    points = np.unique(np.asarray(polygon, dtype=np.float64), axis=0)  # sorted: order cannot matter
    origin = points[0]
    # OpenCV's angle convention has changed twice, so only its corners are used.
    corners = cv2.boxPoints(cv2.minAreaRect((points - origin).astype(np.float32)))
    return np.array(_from_top_left(clockwise((corners + origin).tolist())))


def to_quad(polygon: ArrayLike) -> NDArray[np.float32]:
    """A (4, 2) clockwise quadrilateral that starts at its top left corner.

    Four distinct corners are kept, whatever their order. Any other polygon becomes its tightest
    rotated rectangle.
    """
    corners = np.asarray(polygon, dtype=np.float64).tolist()
    distinct = [corner for i, corner in enumerate(corners) if corner != corners[i - 1]]
    if len(distinct) != 4 or distinct[0] == distinct[2] or distinct[1] == distinct[3]:
        return tightest_rectangle(corners).astype(np.float32)
    return np.array(_from_top_left(clockwise(distinct)), dtype=np.float32)


def four_corners(polygon: NDArray[np.floating]) -> NDArray[np.floating]:
    """Like `to_quad`, but four corners keep their first, which shows where reading starts."""
    return polygon if len(polygon) == 4 else tightest_rectangle(polygon)


def _from_top_left(quad: Corners) -> Corners:
    """Starts at the corner from which the top and bottom edges point most nearly to the right."""

    def rightness(first: int) -> tuple[float, float]:
        (ax, ay), (bx, by), (cx, cy), (dx, dy) = (quad[(first + i) % 4] for i in range(4))
        across = complex((bx - ax) + (cx - dx), (by - ay) + (cy - dy))
        return round(across.real / (abs(across) or 1), 6), across.imag  # a tie leans to +45°

    first = max(range(4), key=rightness)
    return [*quad[first:], *quad[:first]]


def quad_area(quad: ArrayLike) -> float:
    """The area within four corners, in whatever order they come."""
    return signed_area(clockwise(np.asarray(quad, dtype=np.float64).tolist()))


def side_lengths(quads: NDArray[np.floating]) -> NDArray[np.floating]:
    """(..., 4, 2) quads to (..., 2): from the first corner along the top, and down the left."""
    return np.linalg.norm(quads[..., [1, 3], :] - quads[..., :1, :], axis=-1)


def quad_shape(quad: ArrayLike) -> tuple[float, float, float]:
    """Width, height and angle (radians, clockwise on screen) of a quad from `to_quad`."""
    a, b, c, d = (complex(x, y) for x, y in np.asarray(quad, dtype=np.float64).tolist())
    across, down = (b - a + c - d) / 2, (d - a + c - b) / 2
    return abs(across), abs(down), float(np.angle(across))
