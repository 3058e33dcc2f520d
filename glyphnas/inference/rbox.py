"""EAST's output maps to words."""

import cv2
import numpy as np
from numpy.typing import NDArray

from glyphnas.data.records import Word
from glyphnas.geometry.rotated import QUARTER_TURN, turn

MAX_LOG_DISTANCE = 9.0
MAX_WORDS = 2000
REACH = 1.0  # in word heights: how fast a cell's vote for an edge fades with distance


def decode(maps: NDArray[np.floating], stride: int, factors: NDArray[np.floating]) -> list[Word]:
    """One word for each connected region of text, best first.

    `maps` is (h, w, 6): the score's logit, the logarithms of the distances in pixels to the top,
    right, bottom and left edge, and the angle. `factors` are the picture's (x, y) scaling.

    EAST merges every cell's box by locality-aware NMS. Here a region's cells vote for each edge,
    the nearer the louder, so a line longer than any cell can see still comes out as one box.
    """
    text = maps[..., 0] > 0
    count, regions = cv2.connectedComponents(text.view(np.uint8), connectivity=4)
    if count == 1:
        return []
    rows, columns = np.nonzero(text)
    region, cells = regions[rows, columns] - 1, maps[rows, columns].astype(np.float64)
    score = 1 / (1 + np.exp(-cells[:, 0]))

    def mean(values: NDArray[np.floating], weights: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.bincount(region, values * weights) / np.bincount(region, weights)

    # Angles a quarter turn apart describe one box, so they are averaged as directions of 4θ.
    angle = np.arctan2(mean(np.sin(4 * cells[:, 5]), score), mean(np.cos(4 * cells[:, 5]), score))
    angle /= 4
    turns = np.rint((angle[region] - cells[:, 5]) / QUARTER_TURN).astype(int)
    distances = np.exp(cells[:, 1:5].clip(-MAX_LOG_DISTANCE, MAX_LOG_DISTANCE))
    distances = np.take_along_axis(distances, (np.arange(4) + turns[:, None]) % 4, axis=1).T
    u, v = turn((columns + 0.5) * stride, (rows + 0.5) * stride, -angle[region])
    spans = [mean(distances[side] + distances[side + 2], score) for side in (0, 1)]
    reach = REACH * (np.minimum(*spans) + stride)[region]

    def edge(outward: NDArray[np.floating], distance: NDArray[np.floating]) -> NDArray[np.floating]:
        outermost = np.full(count - 1, -np.inf)
        np.maximum.at(outermost, region, outward)
        return mean(outward + distance, score * np.exp((outward - outermost[region]) / reach))

    top, bottom = -edge(-v, distances[0]), edge(v, distances[2])
    left, right = -edge(-u, distances[3]), edge(u, distances[1])
    x, y = turn(np.stack([left, right, right, left]), np.stack([top, top, bottom, bottom]), angle)
    quads = (np.stack([x.T, y.T], axis=-1) / factors).astype(np.float32)
    # A region should fill the shrunk core of its box: a speck that claims a large box is doubted.
    width, height = right - left, bottom - top
    margin = 0.6 * np.minimum(width, height)
    core = np.maximum((width - margin) * (height - margin), 1) / stride**2
    filled = np.minimum(np.bincount(region) / core, 1)
    scores = mean(score, np.ones_like(score)) * np.sqrt(filled)
    return [Word(quads[i], score=float(scores[i])) for i in np.argsort(-scores)[:MAX_WORDS]]
