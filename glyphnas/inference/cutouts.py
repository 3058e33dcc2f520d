"""A word cut out and turned upright, for a recogniser."""

import cv2
import numpy as np

from glyphnas.data.pictures import Pixels
from glyphnas.data.records import Word
from glyphnas.geometry.quads import side_lengths


def upright_crop(pixels: Pixels, word: Word) -> Pixels:
    """For a detection, whose corners run clockwise from its top left."""
    corners = word.polygon.astype(np.float32)
    lengths = side_lengths(corners)
    width, height = np.rint(lengths).clip(1, 2 * max(pixels.shape)).astype(int).tolist()
    upright = np.array([[0, 0], [width, 0], [width, height]], np.float32)
    matrix = cv2.getAffineTransform(upright - 0.5, corners[:3] - 0.5)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.asarray(
        cv2.warpAffine(
            pixels, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
    )
