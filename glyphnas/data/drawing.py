"""Boxes drawn on pictures."""

from collections.abc import Iterable

import cv2
import numpy as np

from glyphnas.data.pictures import Pixels
from glyphnas.data.records import Word

Colour = tuple[int, int, int]

GREEN: Colour = (0, 220, 90)
GREY: Colour = (170, 170, 170)
RED: Colour = (255, 40, 40)
YELLOW: Colour = (255, 210, 0)

_FRACTION_BITS = 4  # OpenCV draws from fixed-point corners


def draw_words(
    pixels: Pixels, words: Iterable[Word], colour: Colour = GREEN, *, scale: float = 1.0
) -> Pixels:
    """A copy of the picture with each word outlined; ignored words are grey.

    `scale` is the size of `pixels` over that of the picture in which the words are placed.
    """
    drawn = pixels.copy()
    thickness = max(2, round(min(pixels.shape[:2]) / 400))
    for word in words:
        corners = np.rint(word.polygon * scale * 2**_FRACTION_BITS).astype(np.int32)
        ink = GREY if word.ignored else colour
        cv2.polylines(drawn, [corners], True, ink, thickness, cv2.LINE_AA, _FRACTION_BITS)
    return drawn


def shrink(pixels: Pixels, longest: int) -> tuple[Pixels, float]:
    """The picture with no side over `longest`, and the scale that this took."""
    height, width = pixels.shape[:2]
    scale = min(1.0, longest / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8), scale
