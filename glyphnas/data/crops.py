"""The stream of training crops."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

import numpy as np

from glyphnas.data.augmentation import Crop, Cropping, cut, mosaic
from glyphnas.data.identity import fairly_ordered
from glyphnas.data.records import Sample
from glyphnas.data.sizing import Sizing, rescale
from glyphnas.geometry.quads import to_quad

DECODED_BYTES = 1536 * 2**20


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
        self._samples = fairly_ordered(samples)
        Random(seed).shuffle(self._samples)
        self._sizing, self._cropping, self._seed = sizing, cropping, seed
        self._words = np.array([sum(not w.ignored for w in s.words) for s in self._samples])
        self._window = min(len(samples), window or DECODED_BYTES // (3 * sizing.side**2))
        self._crops_a_picture = crops_a_picture
        self._decoded: dict[int, Crop] = {}

    def hold_all(self, most_bytes: float) -> None:
        """Decode the whole set now and draw from all of it, if it fits."""
        if len(self._samples) * 3 * self._sizing.side**2 <= most_bytes:
            with ThreadPoolExecutor() as pool:
                self._decoded = dict(enumerate(pool.map(self._decode, self._samples)))
            self._window = len(self._samples)

    def take(self, start: int, count: int) -> list[Crop]:
        first = start // self._crops_a_picture
        window = np.arange(first, first + self._window) % len(self._samples)
        for gone in self._decoded.keys() - set(window.tolist()):
            del self._decoded[gone]
        weights = self._words[window] ** 0.75  # crowded pictures count for more, but not by word

        def draw(random: np.random.Generator, cropping: Cropping) -> Crop:
            around_word = bool(weights.any()) and random.random() < cropping.around_word
            chosen = int(random.choice(window, p=weights / weights.sum() if around_word else None))
            if chosen not in self._decoded:
                self._decoded[chosen] = self._decode(self._samples[chosen])
            return cut(self._decoded[chosen], cropping, around_word, random)

        crops = []
        for index in range(start, start + count):
            random = np.random.default_rng([self._seed, index])
            if random.random() < self._cropping.mosaic:
                crops.append(mosaic(partial(draw, random), self._cropping, random))
            else:
                crops.append(draw(random, self._cropping))
        return crops

    def _decode(self, sample: Sample) -> Crop:
        pixels, factors = rescale(sample.pixels(), self._sizing.factor(*sample.size))
        quads = np.array([to_quad(word.polygon) for word in sample.words], np.float32)
        ignored = np.array([word.ignored for word in sample.words], bool)
        return Crop(pixels, quads.reshape(-1, 4, 2) * factors, ignored)
