"""Augmented training crops, mostly around words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from glyphnas.data.records import Sample
from glyphnas.data.sizing import Sizing
from glyphnas.geometry.quads import to_quad

DECODED_BYTES = 1536 * 2**20
FILL = (124, 116, 104)  # ImageNet's mean colour


@dataclass(frozen=True)
class Cropping:
    """`zoom` and `stretch` are the largest factors either way; `turn` is in degrees."""

    width: int = 256
    height: int = 256
    around_word: float = 0.85
    zoom: float = 1.4
    stretch: float = 1.1
    turn: float = 8
    colour: float = 0.2

    def padded_to(self, stride: int) -> "Cropping":
        width, height = (math.ceil(side / stride) * stride for side in (self.width, self.height))
        return replace(self, width=width, height=height)


class Crop(NamedTuple):
    """(H, W, 3) pixels, (N, 4, 2) quads, and which of those are `###` or cut by the edge."""

    pixels: NDArray[np.uint8]
    quads: NDArray[np.float32]
    ignored: NDArray[np.bool_]


class CropStream:
    """An endless sequence of crops, in which each depends only on the seed and its index.

    Crops come from a `window` of pictures that slides over the shuffled set, by one picture every
    `crops_a_picture` crops. So a set of any size is decoded at a fixed rate, in bounded memory.
    """

    def __init__(
        self,
        samples: Sequence[Sample],
        sizing: Sizing,
        cropping: Cropping,
        seed: int,
        window: int | None = None,
        crops_a_picture: int = 16,
    ) -> None:
        self._samples = sorted(samples, key=lambda sample: sample.digest)
        Random(seed).shuffle(self._samples)
        self._sizing, self._cropping, self._seed = sizing, cropping, seed
        self._words = np.array([sum(not w.ignored for w in s.words) for s in self._samples])
        self._window = min(len(samples), window or DECODED_BYTES // (3 * sizing.side**2))
        self._crops_a_picture = crops_a_picture
        self._decoded: dict[int, Crop] = {}

    def take(self, start: int, count: int) -> list[Crop]:
        first = start // self._crops_a_picture
        window = np.arange(first, first + self._window) % len(self._samples)
        for gone in self._decoded.keys() - set(window.tolist()):
            del self._decoded[gone]
        weights = self._words[window] ** 0.75  # crowded pictures count for more, but not by word
        crops = []
        for index in range(start, start + count):
            random = np.random.default_rng([self._seed, index])
            around_word = weights.any() and random.random() < self._cropping.around_word
            chosen = int(random.choice(window, p=weights / weights.sum() if around_word else None))
            if chosen not in self._decoded:
                self._decoded[chosen] = self._decode(self._samples[chosen])
            crops.append(cut(self._decoded[chosen], self._cropping, bool(around_word), random))
        return crops

    def _decode(self, sample: Sample) -> Crop:
        pixels, factors = self._sizing.resize(sample.pixels())
        quads = np.array([to_quad(word.polygon) for word in sample.words], np.float32)
        ignored = np.array([word.ignored for word in sample.words], bool)
        return Crop(pixels, quads.reshape(-1, 4, 2) * factors, ignored)


def cut(whole: Crop, cropping: Cropping, around_word: bool, random: np.random.Generator) -> Crop:
    size = np.array([cropping.width, cropping.height])
    zoom = cropping.zoom ** random.uniform(-1, 1)
    stretch = cropping.stretch ** random.uniform(-1, 1)
    angle = math.radians(random.uniform(-cropping.turn, cropping.turn))
    cos, sin = math.cos(angle), math.sin(angle)
    linear = np.array([[cos, -sin], [sin, cos]]) * [zoom * stretch, zoom / stretch]
    if around_word:
        word = whole.quads[random.choice(np.flatnonzero(~whole.ignored))] @ linear.T
        shrink = min(1, (0.95 * size / np.maximum(np.ptp(word, axis=0), 1)).min())
        linear, word = linear * shrink, word * shrink  # a long word is made to fit, never cut
        shift = random.uniform(-word.min(axis=0), size - word.max(axis=0))
    else:
        shift = size / 2 - linear @ random.uniform(0, whole.pixels.shape[1::-1])
    # OpenCV puts a pixel's centre at its index, where our coordinates put its corner.
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    pixels = cv2.warpAffine(whole.pixels, matrix, size.tolist(), borderValue=FILL)
    quads = (whole.quads @ linear.T + shift).astype(np.float32)
    low, high = quads.min(axis=1), quads.max(axis=1)
    seen = ((high > 0) & (low < size)).all(axis=1)
    is_cut = ((low < -2) | (high > size + 2)).any(axis=1)
    pixels = _recoloured(np.asarray(pixels), cropping.colour, random)
    return Crop(pixels, quads[seen], (whole.ignored | is_cut)[seen])


def _recoloured(
    pixels: NDArray[np.uint8], strength: float, random: np.random.Generator
) -> NDArray[np.uint8]:
    gain = np.exp(strength * (random.uniform(-1, 1) + random.uniform(-0.3, 0.3, 3)))
    offset = 128 * (1 - gain.mean()) + 128 * strength * random.uniform(-1, 1)
    return np.asarray(cv2.transform(pixels, np.column_stack([np.diag(gain), np.full(3, offset)])))
