"""How large pictures are when a network sees them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from glyphnas.data.records import Sample
from glyphnas.geometry.rotated import tightest_box

SIDES = 128, 1600
MAX_ZOOM = 2.0
MAX_LENGTH = 16384  # bounds the padding that a thin strip gets
SAMPLED = 400


@dataclass(frozen=True)
class Sizing:
    """Pictures are scaled to an area of `side`², but never enlarged by more than `zoom`."""

    side: int
    zoom: float

    def resize(self, pixels: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """The scaled picture, and the (x, y) factors that take points into it."""
        height, width = pixels.shape[:2]
        factor = min(
            self.zoom, self.side / math.sqrt(width * height), MAX_LENGTH / max(width, height)
        )
        size = max(1, round(width * factor)), max(1, round(height * factor))
        if size != (width, height):
            method = cv2.INTER_AREA if factor < 0.7 else cv2.INTER_LINEAR
            pixels = np.asarray(cv2.resize(pixels, size, interpolation=method))
        return pixels, np.array([size[0] / width, size[1] / height], np.float32)


def fit_sizing(samples: Sequence[Sample], word_height: float) -> Sizing:
    """The sizing at which the median word's shorter side is `word_height` pixels."""
    with_words = [s for s in samples if any(not word.ignored for word in s.words)]
    sides, shares = [], []
    for sample in with_words[:: math.ceil(len(with_words) / SAMPLED)]:
        sides.append(math.sqrt(math.prod(sample.size)))
        boxes = (tightest_box(word.polygon) for word in sample.words if not word.ignored)
        shares += [max(1, min(box.width, box.height)) / sides[-1] for box in boxes]
    side = min(max(word_height / median(shares), SIDES[0]), SIDES[1], MAX_ZOOM * median(sides))
    return Sizing(round(side), round(max(1, side / median(sides)), 3))
