"""The default decoder of EAST's maps: one box for each connected region of text.

EAST merges every cell's box by locality-aware NMS. Here a region's cells vote for each edge, the
nearer the louder, so a line longer than any cell can see still comes out as one box.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from glyphnas.geometry.rotated import QUARTER_TURN, corners_about, turn

Floats = NDArray[np.floating]
LONG = 8  # a region this many times longer than thick shows its direction better than its cells do


def vote_by_region(
    text: NDArray[np.bool_],
    score: Floats,
    distances: Floats,
    angles: Floats,
    stride: int,
    rotated: bool,
) -> tuple[Floats, Floats]:
    """Quads and their scores. All but the (h, w) `text` are given for its true cells, in order."""
    count, regions = cv2.connectedComponents(text.view(np.uint8), connectivity=4)
    rows, columns = np.nonzero(text)
    region = regions[rows, columns].astype(np.intp) - 1
    x, y = (columns + 0.5) * stride, (rows + 0.5) * stride

    def mean(values: Floats, weights: Floats = score) -> Floats:
        return np.bincount(region, values * weights) / np.bincount(region, weights)

    def edge(outward: Floats, distance: Floats) -> Floats:
        outermost = np.full(count - 1, -np.inf)
        np.maximum.at(outermost, region, outward)
        return mean(outward + distance, score * np.exp((outward - outermost[region]) / reach))

    # Angles a quarter turn apart describe one box, so they are averaged as directions of 4θ.
    angle = np.angle(mean(np.cos(4 * angles)) + 1j * mean(np.sin(4 * angles))) / 4
    dx, dy = x - mean(x)[region], y - mean(y)[region]
    axis = mean(dx * dx - dy * dy) + 2j * mean(dx * dy)
    turns = np.rint((angle[region] - angles) / QUARTER_TURN).astype(int)
    sides = np.take_along_axis(distances, (np.arange(4)[:, None] + turns) % 4, axis=0)
    thickness = np.minimum(mean(sides[0] + sides[2]), mean(sides[1] + sides[3]))
    off_axis = np.angle(axis**2 * np.exp(-4j * angle)) / 4
    angle += rotated * off_axis * (np.sqrt(12 * np.abs(axis)) > LONG * thickness)

    reach = (thickness + stride)[region]  # a vote for an edge fades over about one word height
    u, v = turn(x, y, -angle[region])
    edges = np.stack([edge(-v, sides[0]), edge(u, sides[1]), edge(v, sides[2]), edge(-u, sides[3])])
    quads = corners_about(np.zeros(1), np.zeros(1), edges, angle)
    height, width = edges[:2] + edges[2:]
    return quads, mean(score) * support(np.bincount(region), height, width, stride)


def support(cells: NDArray[np.number], height: Floats, width: Floats, stride: int) -> Floats:
    """From 0 to 1: a box's cells should fill its shrunk core, so a speck's large box is doubted."""
    margin = 0.6 * np.minimum(width, height)
    core = np.maximum((width - margin) * (height - margin), 1) / stride**2
    return np.sqrt(np.minimum(cells / core, 1))
