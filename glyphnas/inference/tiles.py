"""A network's maps for a picture that is too large to go through it at once."""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from glyphnas.data.pictures import Pixels
from glyphnas.inference.decoding import Maps

TILE = 1024
MARGIN = 64  # of context around a tile


def tiled_maps(network: Callable[[Pixels], Maps], pixels: Pixels, multiple: int) -> Maps:
    """The maps are stitched before any box is decoded, so a line across tiles stays one."""
    height, width = pixels.shape[:2]
    margin = max(MARGIN, multiple)
    whole: list[NDArray[np.float32]] = []
    for top, left in product(range(0, height, TILE), range(0, width, TILE)):
        y, x = max(0, top - margin), max(0, left - margin)
        tile = np.ascontiguousarray(pixels[y : top + TILE + margin, x : left + TILE + margin])
        for number, part in enumerate(network(tile)):
            step = len(tile) // len(part)
            if number == len(whole):
                whole.append(np.empty((height // step, width // step, *part.shape[2:]), part.dtype))
            core = part[(top - y) // step :, (left - x) // step :][: TILE // step, : TILE // step]
            whole[number][top // step :, left // step :][: len(core), : core.shape[1]] = core
    return whole
