"""A label file being read: its text, its faults, and the checks that every word passes."""

import cmath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from glyphnas.data.faults import Faults
from glyphnas.data.limits import MAX_COORDINATE, MAX_WORDS
from glyphnas.data.records import Word
from glyphnas.data.sources import File
from glyphnas.errors import InputError
from glyphnas.files import decode_text, parse_json
from glyphnas.geometry.quads import clockwise

IGNORED = "###"

_LINE = re.compile(r"([^\r\n]*)(?:\r*\n|\r|$)")  # str.splitlines would also break inside a text
_INVISIBLE = "\ufeff\u200b\x1a\x00 \u00a0"


class LabelFile:
    def __init__(self, file: File, faults: Faults) -> None:
        self.file = file
        self.faults = faults

    @cached_property
    def text(self) -> str:
        return decode_text(self.file.read(), self.file.shown)

    def document(self) -> Any:
        return parse_json(self.text, self.file.shown)

    def has_key(self, key: str) -> bool:
        """Whether a JSON key occurs. Unlike parsing, this also knows a file that is cut short."""
        return re.search(f'"{key}"\\s*:', self.text) is not None

    def lines(self) -> Iterator[tuple[str, str]]:
        """The place and text of each line that holds something."""
        for number, match in enumerate(_LINE.finditer(self.text), start=1):
            line = match[1].strip(_INVISIBLE)
            if line.strip(',;"\t '):  # a spreadsheet's empty row keeps its separators
                yield f"line {number}", line

    @cached_property
    def first_lines(self) -> list[str]:
        return [line for _, line in islice(self.lines(), 6)]

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Reports a value that is missing or of the wrong kind as a fault at this place."""
        try:
            yield
        except KeyError as error:
            self._fail(place, f"expected a key {error}")
        except (TypeError, AttributeError, IndexError, OverflowError, RecursionError) as error:
            self._fail(place, f"not laid out as this format is ({error})")
        except ValueError as error:
            self._fail(place, str(error))

    def _fail(self, place: str, cause: str) -> None:
        self.faults.fail("unreadable label", f"{self.file.shown}, {place}: {cause}")

    def words(
        self, entries: Any, noun: str, word: Callable[[Any, str], Word | None]
    ) -> tuple[Word, ...]:
        """A word from each entry of a JSON list, whose places are `noun` 1, 2 and so on."""
        if not isinstance(entries, list):
            raise ValueError(f"expected a list, found {entries!r:.40}")
        self.check_count(len(entries))
        words = []
        for number, entry in enumerate(entries, start=1):
            with self.at(place := f"{noun} {number}"):
                words.append(word(entry, place))
        return tuple(word for word in words if word is not None)

    def check_count(self, words: int) -> None:
        if words > MAX_WORDS:
            raise InputError(
                f"{self.file.shown}: more than {MAX_WORDS:,} boxes for one picture, which is the "
                "limit; cut the picture into tiles, or keep only the best detections"
            )


def make_word(
    points: Sequence[Any],
    place: str,
    text: object = "",
    *,
    ignored: object = False,
    score: Any = None,
    category: object = "",
) -> Word:
    """A word from [x, y] pairs or from x, y, x, y...; a ValueError says what is wrong."""
    corners = pairs(points)
    if len(corners) < 3:
        raise ValueError(f"expected 3 or more corners, found {len(corners)}")
    if len(corners) > 4 and corners[0] == corners[-1]:  # a closed ring
        corners.pop()
    if score is not None and not np.isfinite(score := float(score)):
        raise ValueError(f"its score is {score}")
    text = "" if text is None else str(text)
    marked = text.strip() == IGNORED
    outline = clockwise(corners)
    return Word(
        np.array(outline),
        text="" if marked else text,
        ignored=marked or category == IGNORED or is_set(ignored),
        score=score,
        category=str(category),
        place=place,
        untwisted=outline is not corners and outline[:0:-1] != corners[1:],
    )


def pairs(points: Sequence[Any]) -> list[tuple[float, float]]:
    if not isinstance(points, list | tuple):
        raise ValueError(f"expected a list of coordinates, found {points!r:.40}")
    if points and not isinstance(points[0], list | tuple):
        if len(points) % 2:
            raise ValueError(f"expected pairs of x and y, found {len(points)} numbers")
        points = list(zip(points[::2], points[1::2], strict=True))
    corners = [(float(x), float(y)) for x, y in points]
    for x, y in corners:
        if not (abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE):
            raise ValueError(f"the corner ({x:g}, {y:g}) is not within ±{MAX_COORDINATE:,} pixels")
    return corners


def upright_box(left: float, top: float, right: float, bottom: float) -> list[float]:
    (left, right), (top, bottom) = sorted([left, right]), sorted([top, bottom])
    return [left, top, right, top, right, bottom, left, bottom]


def turned_box(
    left: float, top: float, width: float, height: float, radians: float
) -> list[tuple[float, float]]:
    """An upright box's corners, once it is turned clockwise about its centre."""
    half = complex(width, height) / 2
    centre, turn = complex(left, top) + half, cmath.rect(1, radians)
    corners = (centre + arm * turn for arm in (-half, half.conjugate(), half, -half.conjugate()))
    return [(corner.real, corner.imag) for corner in corners]


def is_set(flag: object) -> bool:
    """A JSON flag, which some exporters write as a string."""
    if isinstance(flag, str):
        return flag.strip().lower() not in ("", "0", "false", "no", "none", "null")
    return bool(flag)


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    """Exporters that do not know a size leave it out, or write 0 or -1."""
    size = round(float(width or 0)), round(float(height or 0))
    return size if min(size) > 0 else None


def rounded(values: Any, places: int = 2) -> Any:
    """Coordinates as nested lists for JSON."""
    return (np.round(np.asarray(values, dtype=np.float64), places) + 0.0).tolist()
