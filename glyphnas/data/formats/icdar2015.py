"""ICDAR 2015: `gt_img_1.txt`, with eight numbers and an optional text on each line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from glyphnas.data.formats.base import transcription
from glyphnas.data.formats.labelfile import LabelFile, make_word
from glyphnas.data.formats.rows import Row, RowFormat, split_row
from glyphnas.data.records import Sample, Word
from glyphnas.geometry.quads import clockwise, to_quad

SCRIPTS = "Arabic|Latin|Chinese|Japanese|Korean|Bangla|Hindi|Symbols|Mixed|None"

_MORE_CORNERS = re.compile(r"(?:-?[\d.]+\s*(?:[,\s]\s*|$)){4}")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:,\d{3}){3}(?:\.\d+)?")
_MLT_IGNORED = re.compile(rf"(?:{SCRIPTS})\s*,\s*###", re.IGNORECASE)


class Icdar2015(RowFormat):
    name = "icdar2015"
    prefixed = True
    count = 8
    header = r"x\d?y\d?x\d?y\d?x\d?y\d?x\d?y"

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        def fits(row: Row) -> bool:
            like_yolo = len(row.numbers) > 8 and (
                row.separator is None or max(map(abs, row.numbers[1:9])) <= 2
            )
            return len(row.numbers) >= 8 and not like_yolo

        return cls.most_lines(file, fits)

    def word(self, numbers: list[float], text: str, place: str) -> Word:
        if _MORE_CORNERS.match(text[:80]) and not _GROUPED_NUMBER.fullmatch(text):
            raise ValueError(
                "expected 8 numbers, found 12 or more; polygons of more corners need a format "
                "such as labelme, and fractions a decimal point"
            )
        if _MLT_IGNORED.fullmatch(text):
            raise ValueError(f"{text!r} is a script and a text; give --format icdar2017-mlt")
        return make_word(numbers, place, text)

    def last_cells(self, word: Word) -> str:
        return transcription(word)

    def line(self, word: Word, index: int, sample: Sample, *, results: bool) -> str:
        quad = word.polygon if len(word.polygon) == 4 else to_quad(word.polygon)
        corners = clockwise(np.rint(quad).astype(int).tolist())  # rounding can twist a thin box
        numbers = ",".join(f"{x},{y}" for x, y in corners)
        rest = "" if results else self.last_cells(word)
        return f"{numbers},{rest}" if rest else numbers

    def text(self, sample: Sample, path: Path, *, results: bool) -> str:
        """Texts are bare, as in the benchmark, unless that would read as a spreadsheet's doing."""
        bare = super().text(sample, path, results=results)
        if '"' not in bare and ",\n" not in bare:
            return bare
        rows = [split_row(line, self.count) for line in bare.split("\n")[:-1]]
        if self.texts(rows) == [row.rest for row in rows]:
            return bare
        return super().text(replace(sample, words=_quoted(sample.words)), path, results=results)


def _quoted(words: Sequence[Word]) -> tuple[Word, ...]:
    return tuple(
        replace(word, text='"{}"'.format(word.text.replace('"', '""')))
        if '"' in word.text or "," in word.text
        else word
        for word in words
    )
