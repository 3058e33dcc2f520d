"""How large pictures and crops are when a network sees them, fitted to the labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from glyphnas.data.augmentation import Cropping
from glyphnas.data.identity import fairly_ordered
from glyphnas.data.records import Sample
from glyphnas.geometry.rotated import RotatedBox, tightest_box

SIDES = 128, 1600
MAX_ZOOM = 2.0
MAX_LENGTH = 16384  # bounds the padding that a thin strip gets
CLOSER = 3  # the scale of each look at a large picture, over the one before
SAMPLED = 400
MIN_CROP, MAX_CROP = (256, 128), (768, 512)


@dataclass(frozen=True)
class Sizing:
    """Pictures are scaled to an area of `side`², but never enlarged by more than `zoom`.

    The pictures that it was fitted to had an area of about `usual`².
    """

    side: int
    zoom: float
    usual: int = 0

    def factor(self, width: int, height: int) -> float:
        return min(
            self.zoom, self.side / math.sqrt(width * height), MAX_LENGTH / max(width, height)
        )

    def looks(self, width: int, height: int) -> list[float]:
        """The factor, and larger ones as far as the scale that its usual pictures get."""
        factors = [self.factor(width, height)]
        usual = self.side / (self.usual or self.side)
        while CLOSER * factors[-1] <= usual and factors[0] * min(width, height) >= CLOSER:
            factors.append(CLOSER * factors[-1])
        return factors


def rescale(
    pixels: NDArray[np.uint8], factor: float
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The scaled picture, and the (x, y) factors that take points into it."""
    height, width = pixels.shape[:2]
    size = max(1, round(width * factor)), max(1, round(height * factor))
    if size != (width, height):
        method = cv2.INTER_AREA if factor < 0.7 else cv2.INTER_LINEAR
        pixels = np.asarray(cv2.resize(pixels, size, interpolation=method))
    return pixels, np.array([size[0] / width, size[1] / height], np.float32)


def fit_sizing(samples: Sequence[Sample], word_height: float) -> Sizing:
    """The sizing at which the median word's shorter side is `word_height` pixels."""
    sampled = _sampled(samples)
    usual = median(math.sqrt(math.prod(sample.size)) for sample in sampled)
    shares = [
        max(1, min(box.width, box.height)) / math.sqrt(math.prod(sample.size))
        for sample in sampled
        for box in _boxes(sample)
    ]
    side = min(max(word_height / median(shares), SIDES[0]), SIDES[1], MAX_ZOOM * usual)
    side = usual if abs(side / usual - 1) < 0.1 else side  # not worth resampling every picture
    return Sizing(round(side), round(max(1, side / usual), 3), round(usual))


def scaled_boxes(samples: Sequence[Sample], sizing: Sizing) -> NDArray[np.float64]:
    """(N, 3): the width, height and angle of words as the network will see them."""
    return np.array(
        [
            (max(1, box.width * factor), max(1, box.height * factor), box.angle)
            for sample in _sampled(samples)
            for factor in [sizing.factor(*sample.size)]
            for box in _boxes(sample)
        ]
    )


def fit_cropping(cropping: Cropping, boxes: NDArray[np.float64], multiple: int) -> Cropping:
    """Sides that are not set are made to hold nine words in ten, with room around them."""
    cos, sin = np.abs(np.cos(boxes[:, 2:])), np.abs(np.sin(boxes[:, 2:]))
    extents = 1.25 * np.quantile(boxes[:, :2] * cos + boxes[:, 1::-1] * sin, 0.9, axis=0)
    fitted = np.clip(extents, MIN_CROP, MAX_CROP)
    width, height = (
        math.ceil((side or fit) / multiple) * multiple
        for side, fit in zip((cropping.width, cropping.height), fitted, strict=True)
    )
    return replace(cropping, width=width, height=height)


def _sampled(samples: Sequence[Sample]) -> list[Sample]:
    with_words = [s for s in samples if any(not word.ignored for word in s.words)]
    return fairly_ordered(with_words)[:SAMPLED]


def _boxes(sample: Sample) -> list[RotatedBox]:
    return [tightest_box(word.polygon) for word in sample.words if not word.ignored]
