"""The cells of an output map that a quadrilateral covers."""

import numpy as np
from numpy.typing import NDArray


def cells_inside(
    quad: NDArray[np.floating], stride: int, shape: tuple[int, ...]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns of the cells whose centres lie in a clockwise quadrilateral."""
    corners = quad / stride - 0.5
    left, top = np.maximum(np.ceil(corners.min(axis=0)), 0).astype(int)
    right, bottom = np.minimum(np.floor(corners.max(axis=0)) + 1, shape[1::-1]).astype(int)
    x, y = np.arange(left, right), np.arange(top, bottom)[:, None]
    start = corners[:, :, None, None]
    edge = start[[1, 2, 3, 0]] - start
    inside = (edge[:, 0] * (y - start[:, 1]) >= edge[:, 1] * (x - start[:, 0])).all(axis=0)
    rows, columns = np.nonzero(inside)
    return rows + top, columns + left
