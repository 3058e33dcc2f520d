"""What EAST's maps should hold for a crop."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glyphnas.data.augmentation import Crop
from glyphnas.geometry.cells import cells_inside
from glyphnas.geometry.rotated import tightest_box, turn, upright_box
from glyphnas.inference.east import Geometry

SHRINK = 0.3
LABEL, WEIGHT, SHAPE = 0, 1, slice(2, None)
IGNORED = -1


def east_targets(crops: Sequence[Crop], stride: int, geometry: Geometry = "rbox") -> Tensor:
    """(B, h, w, C): a label, a weight for the geometry's loss, and the word's shape in pixels.

    The label is 1 inside a shrunk word, −1 where there is no loss, and 0 elsewhere. The shape is
    eight offsets to the corners for `quad`, and otherwise four distances and an angle.
    """
    height, width = crops[0].pixels.shape[:2]
    channels = 10 if geometry == "quad" else 7
    maps = np.zeros((len(crops), height // stride, width // stride, channels), np.float32)
    for target, crop in zip(maps, crops, strict=True):
        for quad in crop.quads[crop.ignored]:
            target[(*cells_inside(quad, stride, target.shape), LABEL)] = IGNORED
        for quad in crop.quads[~crop.ignored]:
            _draw_word(target, quad, stride, geometry)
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


def _draw_word(
    target: NDArray[np.float32], quad: NDArray[np.float32], stride: int, geometry: Geometry
) -> None:
    box = upright_box(quad) if geometry == "aabb" else tightest_box(quad)
    if min(box.width, box.height) < 1:
        return
    rows, columns = cells_inside(shrunk(quad), stride, target.shape)
    if not len(rows):  # too thin to hold a cell's centre: take the cell at its middle
        rows = np.clip([int(box.y // stride)], 0, target.shape[0] - 1)
        columns = np.clip([int(box.x // stride)], 0, target.shape[1] - 1)
    x, y = (columns + 0.5) * stride, (rows + 0.5) * stride
    if geometry == "quad":
        shapes = (quad - np.column_stack([x, y])[:, None]).reshape(-1, 8)
    else:
        u, v = turn(x - box.x, y - box.y, -box.angle)
        edges = [box.height / 2 + v, box.width / 2 - u, box.height / 2 - v, box.width / 2 + u]
        shapes = np.column_stack([*np.maximum(edges, 0.5), np.full(len(x), box.angle)])
    target[rows, columns, LABEL] = 1
    target[rows, columns, WEIGHT] = len(rows) ** -0.5  # or large words would drown small ones
    target[rows, columns, SHAPE] = shapes
