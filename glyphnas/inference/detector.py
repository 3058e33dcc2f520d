"""A network and what it takes to turn a picture into words with it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from glyphnas.data.pictures import Pixels, read_picture
from glyphnas.data.records import Word
from glyphnas.data.sizing import Sizing
from glyphnas.errors import InputError
from glyphnas.inference.decoding import Decoder, Maps, decode_words
from glyphnas.inference.preparation import prepare

Picture = str | Path | bytes | Image.Image | Pixels


@dataclass(frozen=True)
class Detector:
    """`network` takes (H, W, 3) RGB bytes and returns raw maps. `multiple` divides H and W."""

    network: Callable[[Pixels], Maps]
    decoder: Decoder
    multiple: int
    sizing: Sizing
    threshold: float

    def __call__(self, picture: Picture) -> list[Word]:
        """The words in the upright picture, best first. An array is (H, W, 3) RGB bytes."""
        return [w for w in self.candidates(_pixels(picture)) if (w.score or 0) >= self.threshold]

    def candidates(self, pixels: Pixels) -> list[Word]:
        """Every detection, those under the threshold too."""
        prepared = prepare(pixels, self.sizing, self.multiple)
        words = decode_words(self.decoder, self.network(prepared.pixels), prepared.factors)
        size = pixels.shape[1::-1]
        return [word for word in words if (word.polygon.mean(axis=0) < size).all()]


def _pixels(picture: Picture) -> Pixels:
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
