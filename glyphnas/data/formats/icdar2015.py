"""ICDAR 2015: `gt_img_1.txt`, with eight numbers and an optional text on each line."""

import re
from pathlib import Path

import numpy as np

from glyphnas.data.formats.base import transcription
from glyphnas.data.formats.labelfile import LabelFile, make_word
from glyphnas.data.formats.rows import Row, RowFormat, in_shares, split_row
from glyphnas.data.records import Sample, Word
from glyphnas.geometry.quads import clockwise, four_corners

_MORE_CORNERS = re.compile(r"(?:-?[\d.]+\s*,\s*){3}-?\d|(?:-?[\d.]+\s+){7}-?\d")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:,\d{3}){3,4}(?:\.\d+)?")
_MLT_IGNORED = re.compile(r'\w+\s*,\s*"?###"?,*')


class Icdar2015(RowFormat):
    name = "icdar2015"
    prefixed = True
    count = 8
    header = r"x\d?y\d?x\d?y\d?x\d?y\d?x\d?y"

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        def fits(row: Row) -> bool:
            like_yolo = len(row.numbers) > 8 and (
                row.separator is None or in_shares(row.numbers[1:9])
            )
            return len(row.numbers) >= 8 and not like_yolo

        return cls.most_lines(file, fits)

    def word(self, numbers: list[float], text: str, place: str) -> Word:
        if _like_more_corners(text):
            raise ValueError(
                "expected 8 numbers, found 12 or more; polygons of more corners need a format "
                "such as labelme, and fractions a decimal point"
            )
        if _MLT_IGNORED.fullmatch(text):
            raise ValueError(f"{text!r} is a script and a text; give --format icdar2017-mlt")
        return make_word(numbers, place, text)

    def cells(self, word: Word, *, results: bool) -> list[str]:
        """What follows the numbers on a word's line."""
        return [text] if not results and (text := transcription(word)) else []

    def line(self, word: Word, index: int, sample: Sample, *, results: bool) -> str:
        whole = np.rint(four_corners(word.polygon)).astype(int).tolist()
        numbers = [str(value) for corner in clockwise(whole) for value in corner]
        return ",".join(numbers + self.cells(word, results=results))

    def text(self, sample: Sample, path: Path, *, results: bool) -> str:
        """Texts are bare, as in the benchmark, unless that would read as a spreadsheet's doing."""
        bare = super().text(sample, path, results=results)
        if not any('"' in word.text or "," in word.text for word in sample.words):
            return bare
        lines = bare.split("\n")[:-1]
        rows = [split_row(line, self.count) for line in lines]
        rests = [row.rest for row in rows]
        if self.texts(rows) == rests:
            return bare
        return "".join(
            line.removesuffix(rest) + _quoted(rest) + "\n"
            for line, rest in zip(lines, rests, strict=True)
        )


def _like_more_corners(text: str) -> bool:
    return bool(_MORE_CORNERS.match(text[:80])) and not _GROUPED_NUMBER.fullmatch(text)


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""')) if '"' in text or "," in text else text
