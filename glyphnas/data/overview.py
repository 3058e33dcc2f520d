"""A set at a glance: the shapes of its words, and a sheet of its pictures."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from glyphnas.data.drawing import draw_words, shrink
from glyphnas.data.pictures import Pixels
from glyphnas.data.records import Sample
from glyphnas.geometry.quads import quad_area, quad_shape, to_quad

_TILE, _COLUMNS, _ROWS, _GAP = 480, 4, 6, 4


def word_shapes(samples: Iterable[Sample]) -> dict[str, NDArray[np.float64]]:
    """The measures of NEAST's figure 11, and the angle, of each word that training would see."""
    quads = (to_quad(word.polygon) for s in samples for word in s.words if not word.ignored)
    table = np.array([(*quad_shape(quad), quad_area(quad)) for quad in quads]).reshape(-1, 4)
    width, height, angle, area = table[table[:, 3] > 0].T
    return {
        "width": width,
        "height": height,
        "area": area,
        "aspect_ratio": width / height,
        "angle": np.degrees(angle),
    }


def sheet(samples: Sequence[Sample]) -> Pixels:
    """Pictures from all through the set, with their boxes drawn."""
    count = min(len(samples), _COLUMNS * _ROWS)
    tiles = []
    for index in np.linspace(0, len(samples) - 1, count).round().astype(int):
        pixels, scale = shrink(samples[index].pixels(), _TILE)
        tiles.append(draw_words(pixels, samples[index].words, scale=scale))
    height, width = (max(tile.shape[axis] for tile in tiles) + _GAP for axis in (0, 1))
    page = np.full((-(-count // _COLUMNS) * height, min(count, _COLUMNS) * width, 3), 255, np.uint8)
    for index, tile in enumerate(tiles):
        top, left = index // _COLUMNS * height, index % _COLUMNS * width
        page[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return page
