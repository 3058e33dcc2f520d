"""A network and what it takes to turn a picture into words with it."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import overload

import numpy as np
from PIL import Image

from glyphnas.data.limits import MAX_WORDS
from glyphnas.data.pictures import Pixels, read_picture
from glyphnas.data.records import Word
from glyphnas.data.sizing import Sizing
from glyphnas.errors import InputError
from glyphnas.geometry.quads import side_lengths
from glyphnas.inference.cutouts import upright_crop
from glyphnas.inference.decoding import Decoder, Maps, decode_words
from glyphnas.inference.order import in_reading_order
from glyphnas.inference.pipelining import overlapped
from glyphnas.inference.preparation import prepare
from glyphnas.inference.tiles import tiled_maps

Picture = str | Path | bytes | Image.Image | Pixels
SMALL = 11  # pixels: a word this thin is left to a closer look, if there is one
SAME_WORD = 0.3  # IoU, between two looks


@dataclass(frozen=True)
class Detector:
    """`network` takes (H, W, 3) RGB bytes and returns raw maps. `multiple` divides H and W.

    With `tiles`, a picture far larger than those it learned from also gets closer looks.
    `learned` has the hashes of a few of those, by which its training set is known again.
    """

    network: Callable[[Pixels], Maps]
    decoder: Decoder
    multiple: int
    sizing: Sizing
    threshold: float
    tiles: bool = True
    learned: tuple[str, ...] = ()
    _busy: threading.Lock = field(default_factory=threading.Lock, repr=False, compare=False)

    @overload
    def __call__(self, pictures: Picture) -> list[Word]: ...

    @overload
    def __call__(self, pictures: list[Picture] | tuple[Picture, ...]) -> list[list[Word]]: ...

    def __call__(
        self, pictures: Picture | list[Picture] | tuple[Picture, ...]
    ) -> list[Word] | list[list[Word]]:
        """The words in the upright picture, in reading order. An array is (H, W, 3) RGB bytes."""
        if isinstance(pictures, list | tuple):
            return list(overlapped(self._words, pictures))
        return self._words(pictures)

    def crops(self, picture: Picture, words: Sequence[Word] | None = None) -> list[Pixels]:
        """Each word cut out and set upright, for a recogniser. Without `words`, it finds them."""
        pixels = _pixels(picture)
        return [upright_crop(pixels, word) for word in (self(pixels) if words is None else words)]

    def candidates(self, pixels: Pixels) -> list[Word]:
        """Every detection, best first, those under the threshold too."""
        size = pixels.shape[1::-1]
        factors = self.sizing.looks(*size)[: None if self.tiles else 1]
        words = self._look(pixels, factors[0], self._maps)
        for far, near in pairwise(factors):
            closer = self._look(pixels, near, lambda x: tiled_maps(self._maps, x, self.multiple))
            large = [word for word in words if far * _thickness(word) >= SMALL]
            words = _distinct(large + [w for w in closer if far * _thickness(w) < 1.5 * SMALL])
        return [word for word in words if (word.polygon.mean(axis=0) < size).all()]

    def _words(self, picture: Picture) -> list[Word]:
        found = self.candidates(_pixels(picture))
        return in_reading_order([word for word in found if (word.score or 0) >= self.threshold])

    def _look(self, pixels: Pixels, factor: float, maps: Callable[[Pixels], Maps]) -> list[Word]:
        prepared = prepare(pixels, factor, self.multiple)
        return decode_words(self.decoder, maps(prepared.pixels), prepared.factors)

    def _maps(self, pixels: Pixels) -> Maps:
        with self._busy:  # the network uses every core itself
            return self.network(pixels)


def _thickness(word: Word) -> float:
    return float(side_lengths(word.polygon).min())


def _distinct(words: Sequence[Word]) -> list[Word]:
    from glyphnas.geometry.nms import suppress  # numba loads slowly

    quads = np.array([word.polygon for word in words], float).reshape(-1, 4, 2)
    scores = np.array([word.score for word in words], float)
    return [words[index] for index in suppress(quads, scores, SAME_WORD, False, MAX_WORDS)]


def _pixels(picture: Picture) -> Pixels:
    if not isinstance(picture, str | Path | bytes | Image.Image | np.ndarray):
        raise InputError(f"expected a path, bytes, an image or an array, found {type(picture)}")
    if not isinstance(picture, np.ndarray):
        return read_picture(Path(picture) if isinstance(picture, str) else picture)
    if picture.dtype != np.uint8 or picture.shape[2:] not in ((), (3,), (4,)) or picture.ndim < 2:
        raise InputError(
            f"expected an (H, W), (H, W, 3) or (H, W, 4) array of uint8, "
            f"found {picture.shape} of {picture.dtype}"
        )
    if picture.shape[2:] == (3,) and picture.size:
        return picture
    return read_picture(Image.fromarray(picture))
