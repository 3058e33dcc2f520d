"""What EAST's maps should hold for a crop."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glyphnas.data.crops import Crop
from glyphnas.geometry.rotated import tightest_box, turn

SHRINK = 0.3
LABEL, DISTANCES, ANGLE, WEIGHT = 0, slice(1, 5), 5, 6
IGNORED = -1


def east_targets(crops: Sequence[Crop], stride: int) -> Tensor:
    """(B, h, w, 7): a label, four distances, the angle, and a weight for the geometry loss.

    The label is 1 inside a shrunk word, −1 where there is no loss, and 0 elsewhere. Distances are
    in pixels, to the top, right, bottom and left edge of the word's tightest rectangle.
    """
    height, width = crops[0].pixels.shape[:2]
    maps = np.zeros((len(crops), height // stride, width // stride, 7), np.float32)
    for target, crop in zip(maps, crops, strict=True):
        for quad in crop.quads[crop.ignored]:
            target[(*_cells(quad, stride, target.shape), LABEL)] = IGNORED
        for quad in crop.quads[~crop.ignored]:
            _draw_word(target, quad, stride)
    return torch.from_numpy(maps)


def shrunk(quad: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each edge moved inward by 0.3 of the shorter side at its corners, the longer pair first."""
    corners = quad.tolist()
    sides = [math.dist(corners[i], corners[(i + 1) % 4]) for i in range(4)]
    reach = [SHRINK * min(sides[i], sides[i - 1]) for i in range(4)]
    for i in (0, 2, 1, 3) if sides[0] + sides[2] >= sides[1] + sides[3] else (1, 3, 0, 2):
        j = (i + 1) % 4
        start, end = corners[i], corners[j]
        length = max(math.dist(start, end), 1e-6)
        along = [(b - a) / length for a, b in zip(start, end, strict=True)]
        corners[i] = [a + reach[i] * step for a, step in zip(start, along, strict=True)]
        corners[j] = [b - reach[j] * step for b, step in zip(end, along, strict=True)]
    return np.array(corners, np.float32)


def _draw_word(target: NDArray[np.float32], quad: NDArray[np.float32], stride: int) -> None:
    box = tightest_box(quad)
    if min(box.width, box.height) < 1:
        return
    rows, columns = _cells(shrunk(quad), stride, target.shape)
    if not len(rows):  # too thin to hold a cell's centre: take the cell at its middle
        rows = np.clip([int(box.y // stride)], 0, target.shape[0] - 1)
        columns = np.clip([int(box.x // stride)], 0, target.shape[1] - 1)
    u, v = turn((columns + 0.5) * stride - box.x, (rows + 0.5) * stride - box.y, -box.angle)
    edges = [box.height / 2 + v, box.width / 2 - u, box.height / 2 - v, box.width / 2 + u]
    target[rows, columns, LABEL] = 1
    target[rows, columns, DISTANCES] = np.maximum(np.column_stack(edges), 0.5)
    target[rows, columns, ANGLE] = box.angle
    target[rows, columns, WEIGHT] = len(rows) ** -0.5  # or large words would drown small ones


def _cells(
    quad: NDArray[np.float32], stride: int, shape: tuple[int, ...]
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
