"""ICDAR 2013: left, top, right, bottom and a quoted text; by spaces or by commas."""

import re
from collections.abc import Sequence

import numpy as np

from glyphnas.data.formats.base import transcription
from glyphnas.data.formats.labelfile import LabelFile, make_word, upright_box
from glyphnas.data.formats.rows import Row, RowFormat, in_shares, unquote
from glyphnas.data.records import Sample, Word

_MORE_NUMBERS = re.compile(r"\s*-?[\d.]+\s*[,;\s]\s*-?\d")


class Icdar2013(RowFormat):
    name = "icdar2013"
    prefixed = True
    count = 4
    header = "lefttoprightbottom|xminyminxmaxymax|x1y1x2y2"

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        def fits(row: Row) -> bool:
            return len(row.numbers) in (4, 5) and not in_shares(row.numbers[1:])

        return cls.most_lines(file, fits)

    def texts(self, rows: Sequence[Row]) -> list[str]:
        texts = []
        for row in rows:
            cell = row.rest.strip(f" \t{row.separator or ''}")
            inner = unquote(cell).strip()
            texts.append(inner if _is_quoted(inner) else cell)  # a spreadsheet quotes the quotes
        return texts

    def word(self, numbers: list[float], text: str, place: str) -> Word:
        left, top, right, bottom = numbers
        if _MORE_NUMBERS.match(text):
            raise ValueError("expected 4 numbers and a quoted text, found more numbers")
        if right < left or bottom < top:
            raise ValueError("expected left, top, right, bottom, but the box ends before it starts")
        if _is_quoted(text):
            text = re.sub(r'\\(["\\])', r"\1", text[1:-1])
        return make_word(upright_box(*numbers), place, text)

    def line(self, word: Word, index: int, sample: Sample, *, results: bool) -> str:
        bounds = np.rint([*word.polygon.min(axis=0), *word.polygon.max(axis=0)]).astype(int)
        if results:
            return ",".join(map(str, bounds))
        text = re.sub(r'(["\\])', r"\\\1", transcription(word))
        return ", ".join([*map(str, bounds), f'"{text}"'])


def _is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == '"'
