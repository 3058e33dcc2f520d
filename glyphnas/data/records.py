"""The one record that every label format is read into."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glyphnas.data.orientation import inverse, swaps_sides, turn_points
from glyphnas.data.pictures import Header, Pixels, read_header, read_picture
from glyphnas.errors import InputError
from glyphnas.files import file_digest
from glyphnas.geometry.quads import clockwise


@dataclass(frozen=True, eq=False)
class Word:
    """A labelled or detected piece of text.

    `polygon` is (K, 2): x and y in pixels from the picture's top left corner, clockwise.
    `category` is its class or script, in formats that have one. `place` says where in its label
    file it stands, as in "line 3", and `untwisted` that its corners came there in bow-tie order.
    """

    polygon: NDArray[np.floating]
    text: str = ""
    ignored: bool = False
    score: float | None = None
    category: str = ""
    place: str = ""
    untwisted: bool = False


@dataclass(frozen=True, eq=False)
class Sample:
    """A picture's words. The picture itself is read only when asked for, and never kept.

    `upright` is the label format's custom: whether words are placed in the picture as a viewer
    shows it, or in its stored pixels. `stated_size` is the (width, height) that the label file
    gives, `source` names that file, and `identifier` is its own number for the picture.
    """

    name: str
    words: tuple[Word, ...]
    picture: Path | None = None
    upright: bool = True
    stated_size: tuple[int, int] | None = None
    source: str = ""
    identifier: str = ""

    def pixels(self) -> Pixels:
        """(H, W, 3) RGB, in the frame that the words are in."""
        return read_picture(self._path, upright=self.words_are_upright)

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) of `pixels()`, from the picture's header alone."""
        if self.picture is None and self.stated_size:
            return self.stated_size
        return self._size(self.words_are_upright)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the picture's file."""
        return file_digest(self._path)

    @property
    def is_turned(self) -> bool:
        """Whether an EXIF tag makes the upright picture differ from its stored pixels."""
        return self.picture is not None and self._header.orientation != 1

    def framed(self, *, upright: bool) -> Sample:
        """The same words, placed in the upright picture or in its stored pixels."""
        if not self.is_turned:
            return self
        words = self.words
        if upright != self.words_are_upright:
            turn = self._header.orientation if upright else inverse(self._header.orientation)
            outlines = (turn_points(word.polygon, turn, self.size).tolist() for word in words)
            words = tuple(
                replace(word, polygon=np.array(clockwise(outline)))
                for word, outline in zip(words, outlines, strict=True)
            )
        return replace(self, words=words, upright=upright, stated_size=self._size(upright))

    @property
    def _path(self) -> Path:
        if self.picture is None:
            raise InputError(f"{self.source or self.name}: found no picture named {self.name}")
        return self.picture

    @cached_property
    def _header(self) -> Header:
        return read_header(self._path)

    def _size(self, upright: bool) -> tuple[int, int]:
        width, height, orientation = self._header
        return (height, width) if upright and swaps_sides(orientation) else (width, height)

    @cached_property
    def words_are_upright(self) -> bool:
        """The format's custom, unless the labels only fit the picture the other way round."""
        usual, other = self._size(self.upright), self._size(not self.upright)
        if usual == other or self.stated_size == usual:
            return self.upright
        if self.stated_size == other or (self._fits(other) and not self._fits(usual)):
            return not self.upright
        return self.upright

    def _fits(self, size: tuple[int, int]) -> bool:
        return all((word.polygon.mean(axis=0) <= size).all() for word in self.words)
