"""One synthetic scene: words in real fonts, turned, among clutter."""

import string
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from glyphnas.data.pictures import Pixels
from glyphnas.data.records import Word

WIDTH, HEIGHT = 640, 448
# These come with matplotlib, under free licences.
FONTS = (
    "DejaVuSans",
    "DejaVuSans-Bold",
    "DejaVuSans-Oblique",
    "DejaVuSansMono",
    "DejaVuSansMono-Bold",
    "DejaVuSerif",
    "DejaVuSerif-Bold",
    "DejaVuSerif-BoldItalic",
    "STIXGeneral",
    "STIXGeneralBol",
    "STIXGeneralItalic",
)


def draw_scene(random: Generator, lines: bool = False) -> tuple[Pixels, list[Word]]:
    """With `lines`, each label is a whole line of words, up to the picture's width."""
    pixels = _background(random)
    taken = np.zeros((HEIGHT, WIDTH), np.uint8)
    texts = (
        " ".join(_text(random) for _ in range(random.integers(2, 9) if lines else 1))
        for _ in range(random.integers(4, 14))
    )
    placed = [_place_word(text, pixels, taken, random) for text in texts]
    blurred = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.3, 1.0))
    noise = random.standard_normal((HEIGHT, WIDTH, 1), np.float32) * np.float32(
        random.uniform(0, 6)
    )
    return (blurred + noise).clip(0, 255).astype(np.uint8), [word for word in placed if word]


def _background(random: Generator) -> Pixels:
    """Smooth colour under panels, rings, strokes and fences, whose edges look like text."""
    patches = random.integers(30, 226, (*random.integers(2, 7, 2), 3), np.uint8)
    pixels = cv2.resize(patches, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC).astype(np.uint8)
    for _ in range(random.integers(12, 40)):
        colour, thickness = random.integers(0, 256, 3).tolist(), int(random.integers(1, 5))
        x, y, w, h = random.integers((0, 0, 4, 4), (WIDTH, HEIGHT, 160, 110)).tolist()
        match random.integers(5):
            case 0:
                cv2.rectangle(pixels, (x, y), (x + w, y + h), colour, cv2.FILLED)
            case 1:
                cv2.rectangle(pixels, (x, y), (x + w, y + h), colour, thickness)
            case 2:
                cv2.circle(pixels, (x, y), h // 2, colour, thickness, cv2.LINE_AA)
            case 3:
                points = (random.integers(-w, w, (4, 2)) + np.array([x, y])).astype(np.int32)
                cv2.polylines(pixels, [points], False, colour, thickness, cv2.LINE_AA)
            case _:
                for post in range(x, x + w, 3 * thickness + 3):
                    cv2.line(pixels, (post, y), (post, y + h // 3), colour, thickness)
    return pixels


def _place_word(
    text: str, pixels: Pixels, taken: NDArray[np.uint8], random: Generator
) -> Word | None:
    """None if the chosen place is outside the picture or touches another word."""
    ink = _ink(text, FONTS[random.integers(len(FONTS))], round(18 * 3.2 ** random.random()))
    height, width = ink.shape
    degrees = random.uniform(-40, 40) if random.random() < 0.3 else random.normal(0, 5)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    corners = np.array([[0, 0, 1], [width, 0, 1], [width, height, 1], [0, height, 1]]) @ matrix.T
    matrix[:, 2] -= corners.min(axis=0)
    corners -= corners.min(axis=0)
    size = np.ceil(corners.max(axis=0)).astype(int)
    if (size >= (WIDTH, HEIGHT)).any():
        return None
    left, top = random.integers(0, (WIDTH, HEIGHT) - size)
    region = np.s_[top : top + size[1], left : left + size[0]]
    area = cv2.warpAffine(np.ones_like(ink), matrix, size.tolist()) > 0
    if taken[region][area].any():
        return None
    quad = np.rint(corners + np.array([left, top])).astype(np.int32)
    cv2.fillConvexPoly(taken, quad, 1)
    cv2.polylines(taken, [quad], True, 1, 12)
    if random.random() < 0.4:  # on a sign
        sign = random.integers(0, 256, 3).tolist()
        cv2.fillConvexPoly(pixels, quad, sign)
        cv2.polylines(pixels, [quad], True, sign, 8, cv2.LINE_AA)
    behind = pixels[region]
    colour = (
        random.integers(0, 60, 3) if behind[area].mean() > 120 else random.integers(200, 256, 3)
    )
    opacity = cv2.warpAffine(ink, matrix, size.tolist())[..., None] / 255
    pixels[region] = behind + opacity * (colour - behind)
    return Word(quad.astype(np.float32), text)


def _text(random: Generator) -> str:
    if random.random() < 0.15:
        return "".join(random.choice(list(string.digits), random.integers(3, 7)))
    letters = list("bcdfghklmnprstvwyz"), list("aeiou")
    word = "".join(random.choice(letters[i % 2]) for i in range(random.integers(3, 10)))
    return (word, word.upper(), word.title())[random.integers(3)]


def _ink(text: str, font_name: str, size: int) -> NDArray[np.uint8]:
    """The text's coverage, from 0 to 255, with a margin of two pixels."""
    font = _font(font_name, size)
    left, top, right, bottom = map(int, font.getbbox(text))
    image = Image.new("L", (right - left + 4, bottom - top + 4))
    ImageDraw.Draw(image).text((2 - left, 2 - top), text, 255, font)
    return np.asarray(image)


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
