"""A picture as a network takes it."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from glyphnas.data.augmentation import FILL
from glyphnas.data.sizing import rescale


class Prepared(NamedTuple):
    pixels: NDArray[np.uint8]
    factors: NDArray[np.float32]


def prepare(pixels: NDArray[np.uint8], factor: float, multiple: int) -> Prepared:
    """Scaled, then padded at the right and the bottom to a multiple of the coarsest stride."""
    pixels, factors = rescale(pixels, factor)
    bottom, right = (-length % multiple for length in pixels.shape[:2])
    padded = cv2.copyMakeBorder(pixels, 0, bottom, 0, right, cv2.BORDER_CONSTANT, value=FILL)
    return Prepared(np.asarray(padded), factors)
