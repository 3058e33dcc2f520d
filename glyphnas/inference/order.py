"""Reading order."""

from collections.abc import Sequence

import numpy as np

from glyphnas.data.records import Word
from glyphnas.geometry.quads import side_lengths
from glyphnas.geometry.rotated import turn


def in_reading_order(words: Sequence[Word]) -> list[Word]:
    """Line by line from the top, each from the left, along the slant that most words have.

    Columns are not told apart.
    """
    if not words:
        return []
    quads = np.array([word.polygon for word in words])
    along = quads[:, 1] - quads[:, 0]
    slant = np.median(np.arctan2(along[:, 1], along[:, 0]))
    centres = quads.mean(axis=1)
    x, y = turn(centres[:, 0], centres[:, 1], -slant)
    heights = side_lengths(quads)[:, 1]
    lines, previous = np.zeros(len(words), int), int(y.argmin())
    for index in np.argsort(y):
        apart = y[index] - y[previous] > min(heights[index], heights[previous]) / 2
        lines[index], previous = lines[previous] + apart, index
    return [words[index] for index in np.lexsort((x, lines))]
