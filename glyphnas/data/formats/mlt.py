"""ICDAR 2017 MLT: ICDAR 2015's lines with a script before the text, in the stored pixels."""

import re

from glyphnas.data.formats.base import transcription
from glyphnas.data.formats.icdar2015 import Icdar2015
from glyphnas.data.formats.labelfile import LabelFile, make_word
from glyphnas.data.formats.rows import Row, texts_of, unquote
from glyphnas.data.records import Word

_SCRIPT = re.compile("Arabic|Latin|Chinese|Japanese|Korean|Bangla|Hindi|Symbols|Mixed|None")
_SCRIPT_AND_TEXT = re.compile(rf'\s*"?(?:{_SCRIPT.pattern})"?\s*[,;\t]', re.IGNORECASE)
_NO_SCRIPT = "None"


class Mlt(Icdar2015):
    name = "icdar2017-mlt"
    upright = False
    narrows = Icdar2015.name

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        def fits(row: Row) -> bool:
            return len(row.numbers) == 8 and _SCRIPT_AND_TEXT.match(row.rest) is not None

        return cls.most_lines(file, fits)

    def word(self, numbers: list[float], text: str, place: str) -> Word:
        if re.fullmatch(r"[\d.]*", text):  # a submission's line: no script, perhaps a confidence
            return make_word(numbers, place, text)
        script, comma, text = text.partition(",")
        script = unquote(script.strip()).capitalize()
        if not (_SCRIPT.fullmatch(script) or (comma and script.isalpha())):
            raise ValueError(f"expected a script such as Latin before the text, found {script!r}")
        (text,) = texts_of([Row(numbers, text, ",")])
        return make_word(numbers, place, text, category="" if script == _NO_SCRIPT else script)

    def cells(self, word: Word, *, results: bool) -> list[str]:
        script = word.category if _SCRIPT.fullmatch(word.category) else _NO_SCRIPT
        confidence = "" if word.score is None else f"{word.score:.6f}"
        return [script, confidence if results else transcription(word)]
