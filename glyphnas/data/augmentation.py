"""One augmented crop of a picture, with its words."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

FILL = (116,) * 3  # the grey of ImageNet's mean


@dataclass(frozen=True)
class Cropping:
    """`zoom` and `stretch` are the largest factors either way, and `turn` is in degrees.

    `around_word`, `quarter_turns`, `flips` and `mosaic` are shares of the crops. `noise` is the
    largest standard deviation, in grey levels. A side of 0 is yet to be fitted to the labels.
    """

    width: int = 0
    height: int = 0
    around_word: float = 0.8
    zoom: float = 1.4
    stretch: float = 1.1
    turn: float = 8
    colour: float = 0.2
    noise: float = 0
    quarter_turns: float = 0
    flips: float = 0
    mosaic: float = 0

    def __post_init__(self) -> None:
        if max(self.width, self.height) > 4096 or min(self.zoom, self.stretch) < 1:
            raise ValueError("sides go up to 4096, and zoom and stretch start at 1")


class Crop(NamedTuple):
    """(H, W, 3) pixels, (N, 4, 2) quads, and which of those are `###` or cut by the edge."""

    pixels: NDArray[np.uint8]
    quads: NDArray[np.float32]
    ignored: NDArray[np.bool_]


def cut(whole: Crop, cropping: Cropping, around_word: bool, random: np.random.Generator) -> Crop:
    size = np.array([cropping.width, cropping.height])
    zoom = cropping.zoom ** random.uniform(-1, 1)
    stretch = cropping.stretch ** random.uniform(-1, 1)
    angle = math.radians(random.uniform(-cropping.turn, cropping.turn))
    angle += math.pi / 2 * random.integers(1, 4) * (random.random() < cropping.quarter_turns)
    flip = -1 if random.random() < cropping.flips else 1
    cos, sin = math.cos(angle), math.sin(angle)
    linear = np.array([[cos, -sin], [sin, cos]]) * [flip * zoom * stretch, zoom / stretch]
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
    quads = (whole.quads[:, ::flip] @ linear.T + shift).astype(np.float32)
    low, high = quads.min(axis=1), quads.max(axis=1)
    seen = ((high > 0) & (low < size)).all(axis=1)
    is_cut = ((low < -2) | (high > size + 2)).any(axis=1)
    pixels = _recoloured(np.asarray(pixels), cropping.colour, random)
    if cropping.noise:
        noise = random.normal(0, random.uniform(0, cropping.noise), pixels.shape)
        pixels = (pixels + noise).clip(0, 255).astype(np.uint8)
    return Crop(pixels, quads[seen], (whole.ignored | is_cut)[seen])


def _recoloured(
    pixels: NDArray[np.uint8], strength: float, random: np.random.Generator
) -> NDArray[np.uint8]:
    gain = np.exp(strength * (random.uniform(-1, 1) + random.uniform(-0.3, 0.3, 3)))
    offset = 128 * (1 - gain.mean()) + 128 * strength * random.uniform(-1, 1)
    return np.asarray(cv2.transform(pixels, np.column_stack([np.diag(gain), np.full(3, offset)])))


def mosaic(
    draw: Callable[[Cropping], Crop], cropping: Cropping, random: np.random.Generator
) -> Crop:
    """Four crops around a random point, as in YOLOv4."""
    width, height = cropping.width, cropping.height
    x, y = (round(side * random.uniform(0.3, 0.7)) for side in (width, height))
    pixels, quads, ignored = np.empty((height, width, 3), np.uint8), [], []
    for left, right in ((0, x), (x, width)):
        for top, bottom in ((0, y), (y, height)):
            part = draw(replace(cropping, width=right - left, height=bottom - top))
            pixels[top:bottom, left:right] = part.pixels
            inside = part.quads.clip(0, (right - left, bottom - top))  # or cut words would spill
            quads.append(
                np.where(part.ignored[:, None, None], inside, part.quads) + np.array([left, top])
            )
            ignored.append(part.ignored)
    return Crop(pixels, np.concatenate(quads).astype(np.float32), np.concatenate(ignored))
