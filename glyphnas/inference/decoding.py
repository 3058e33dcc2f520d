"""What every decoder has in common."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from glyphnas.data.limits import MAX_WORDS
from glyphnas.data.records import Word

MAX_LOGARITHM = 9.0  # of a size in a map, which keeps an untrained network's boxes finite

Maps = Sequence[NDArray[np.floating]]
Decoder = Callable[[Maps], tuple[NDArray[np.floating], NDArray[np.floating]]]


def decode_words(decoder: Decoder, maps: Maps, factors: NDArray[np.floating]) -> list[Word]:
    """Best first, in the picture as it was before its (x, y) scaling by `factors`."""
    quads, scores = decoder(maps)
    quads = (quads / factors).astype(np.float32)
    return [Word(quads[i], score=float(scores[i])) for i in np.argsort(-scores)[:MAX_WORDS]]


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.floating]:
    return (1 + np.tanh(logits / 2)) / 2
