"""Lines of numbers and then a text, as benchmarks write them and spreadsheets save them again."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import ClassVar, NamedTuple

from glyphnas.data.formats.base import Labels, PictureFormat, own_names
from glyphnas.data.formats.labelfile import IGNORED, LabelFile
from glyphnas.data.limits import MAX_WORDS
from glyphnas.data.records import Sample, Word

_SEPARATORS = (",", ";", "\t", None, "，", "|")  # None is any run of spaces
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
_NOT_A_ROW = re.compile(r'"?(?:sep=.?"?\W*$|#(?:\s|$)|//)')  # but #N/A is a lost number


class Row(NamedTuple):
    numbers: list[float]
    rest: str
    separator: str | None


def split_row(line: str, count: int) -> Row:
    """Up to `count` leading numbers, by the separator that yields most, and what follows them."""
    if _QUOTED.fullmatch(line):  # the whole line was put in one cell
        line = unquote(line)
    best = Row([], line, None)
    for separator in _SEPARATORS:
        cells = line.split(separator, count)
        if len(cells) < 2:
            continue
        numbers: list[float] = []
        for cell in cells[:count]:
            if (number := _number(cell, separator)) is None:
                break
            numbers.append(number)
        if len(numbers) > len(best.numbers):
            best = Row(numbers, (separator or " ").join(cells[len(numbers) :]), separator)
            if len(numbers) == min(count, len(cells)) > 2:
                break
    return best


def _number(cell: str, separator: str | None) -> float | None:
    if separator != ";":
        try:
            return float(cell)
        except ValueError:
            pass
    cell = unquote(cell.strip()).strip().replace("−", "-")
    # 1,234 is a thousand or a fraction; so is 1.234 where semicolons show a decimal comma.
    if (mark := _THOUSANDS.fullmatch(cell)) and (mark[1] == "," or separator == ";"):
        return None
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def in_shares(numbers: Sequence[float]) -> bool:
    """Whether these look like shares of a picture's size rather than pixels."""
    return all(abs(number) <= 2 for number in numbers) and any(number % 1 for number in numbers)


def unquote(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def texts_of(rows: Sequence[Row]) -> list[str]:
    """Each row's text, without the empty cells and the quotes that a spreadsheet adds.

    Benchmarks write texts bare, and these may end in a comma or stand in quotes themselves. So
    padding and quotes are taken off only where the whole file, or the text itself, shows them.
    """
    rests = [row.rest.strip(" ") for row in rows]
    marks = [row.separator or " " for row in rows]
    cells = {_QUOTED.sub("", rest).count(mark) for rest, mark in zip(rests, marks, strict=True)}
    closed = all(rest.endswith(mark) or not rest for rest, mark in zip(rests, marks, strict=True))
    padded = len(rows) > 1 and (len(cells) == 1 or closed)
    all_quoted = len(rows) > 1 and all(rest[:1] in ('"', "") for rest in rests)
    texts = []
    for rest, mark in zip(rests, marks, strict=True):
        bare = rest.rstrip(mark + " \t")
        inside = unquote(bare)
        if inside.strip() == IGNORED:
            texts.append(IGNORED)
        elif inside != bare and (all_quoted or mark in inside or '"' in inside):
            texts.append(inside)
        elif len(quoted := _QUOTED.findall(bare)) > 1 and not _QUOTED.sub("", bare).strip(mark):
            texts.append(",".join(quoted).replace('""', '"').rstrip(","))  # every cell in quotes
        else:
            text = bare if padded or mark != "," else rest.rstrip("\t")
            texts.append(text.replace(mark, ",") if mark in ";\t" else text)
    return texts


class RowFormat(PictureFormat):
    """A text file a picture, a line a word."""

    suffixes: ClassVar[tuple[str, ...]] = (".txt", ".csv", ".tsv")
    count: ClassVar[int]  # of the numbers that open a line
    header: ClassVar[str]  # a pattern for the column names, run together, in the right order

    @classmethod
    def most_lines(cls, file: LabelFile, fits: Callable[[Row], bool]) -> bool:
        """Whether at least half of the first rows of numbers fit."""
        rows = [row for line in file.first_lines if (row := _any_row(line)).numbers]
        return bool(rows) and 2 * sum(map(fits, rows)) >= len(rows)

    @abstractmethod
    def word(self, numbers: list[float], text: str, place: str) -> Word: ...

    @abstractmethod
    def line(self, word: Word, index: int, sample: Sample, *, results: bool) -> str: ...

    def texts(self, rows: Sequence[Row]) -> list[str]:
        return texts_of(rows)

    def read(self, file: LabelFile) -> Iterator[Labels]:
        lines = list(islice(file.lines(), MAX_WORDS + 1))
        file.check_count(len(lines))
        rows: dict[str, Row] = {}
        for place, line in lines:
            row = split_row(line, self.count)
            if len(row.numbers) == self.count:
                rows[place] = row
            elif not (_NOT_A_ROW.match(line) or self._is_header(line)):
                with file.at(place):
                    raise ValueError(self.too_few(row))
        words = []
        for (place, row), text in zip(rows.items(), self.texts(list(rows.values())), strict=True):
            with file.at(place):
                words.append(self.word(row.numbers, text, place))
        names = own_names(file.file)
        yield Labels(names[::-1] if self.prefixed else names, tuple(words))

    def _is_header(self, line: str) -> bool:
        return re.match(self.header, re.sub(r"[\W_]", "", line.lower())) is not None

    def too_few(self, row: Row) -> str:
        cause = f"expected {self.count} numbers, found {len(row.numbers)}"
        if _THOUSANDS.match(row.rest.strip('" ')):
            return f"{cause}: {row.rest[:9]!r} may be thousands or a fraction; write plain numbers"
        return f"{cause} before {row.rest[:30]!r}" if row.rest else cause

    def text(self, sample: Sample, path: Path, *, results: bool) -> str:
        lines = (self.line(w, i, sample, results=results) for i, w in enumerate(sample.words))
        return "".join(re.sub(r"[\r\n]+", " ", line) + "\n" for line in lines)


@lru_cache(maxsize=64)  # each format asks about the same few lines
def _any_row(line: str) -> Row:
    return split_row(line, 10)
