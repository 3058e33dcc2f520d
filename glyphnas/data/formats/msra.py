"""MSRA-TD500: index, difficult, x, y, w, h and θ, in the stored pixels.

(x, y) is the top left corner of the box before it is turned about its centre by θ radians.
"""

import math

from glyphnas.data.formats.labelfile import LabelFile, make_word, turned_box
from glyphnas.data.formats.rows import Row, RowFormat
from glyphnas.data.records import Sample, Word
from glyphnas.geometry.quads import quad_shape, tightest_rectangle


class Msra(RowFormat):
    name = "msra-td500"
    suffixes = (".gt", *RowFormat.suffixes)
    upright = False
    count = 7
    header = "(?:index|idx|id)difficult[a-z]*?xyw(?:idth)?h"

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        def fits(row: Row) -> bool:
            return len(row.numbers) == 7 and row.numbers[1] in (0, 1) and abs(row.numbers[6]) < 4

        return cls.most_lines(file, fits)

    def word(self, numbers: list[float], text: str, place: str) -> Word:
        _, difficult, x, y, width, height, angle = numbers
        if text.strip(","):
            raise ValueError(f"expected 7 numbers, but {text[:30]!r} follows them")
        if difficult not in (0, 1):
            raise ValueError(f"expected 0 or 1 for difficult, found {difficult:g}")
        if not abs(angle) <= 2 * math.pi:
            raise ValueError(f"expected an angle in radians, found {angle:g}")
        return make_word(turned_box(x, y, width, height, angle), place, ignored=difficult)

    def line(self, word: Word, index: int, sample: Sample, *, results: bool) -> str:
        rectangle = tightest_rectangle(word.polygon)
        width, height, angle = quad_shape(rectangle)
        width, height = round(width), round(height)
        x, y = (round(value) for value in rectangle.mean(axis=0) - (width / 2, height / 2))
        return f"{index} {int(word.ignored)} {x} {y} {width} {height} {angle:.6f}"
