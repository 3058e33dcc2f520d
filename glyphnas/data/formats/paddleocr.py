"""PaddleOCR: one file a split, each line a picture's path, a tab and a JSON list of its words."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from glyphnas.data.formats.base import (
    Labels,
    SplitFormat,
    picture_reference,
    score_key,
    transcription,
)
from glyphnas.data.formats.labelfile import LabelFile, make_word, rounded
from glyphnas.data.formats.rows import unquote
from glyphnas.data.records import Sample, Word

# An editor may have made spaces of the tab, and a spreadsheet a comma.
_LINE = re.compile(r'(.*?[^\s,;])[\s,;]+("?\[\s*(?:\{.*|\]"?[\s,;]*))')


class PaddleOcr(SplitFormat):
    name = "paddleocr"
    suffixes = (".txt", ".csv", ".tsv")

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        return any(
            "[" in line and _LINE.fullmatch(line) and ('"points"' in line or "{" not in line)
            for line in file.first_lines
        )

    def read(self, file: LabelFile) -> Iterator[Labels]:
        for place, line in file.lines():
            with file.at(place):
                if not (match := _LINE.fullmatch(line)):
                    raise ValueError("expected a picture's path, a tab and a JSON list")
                try:
                    entries = json.loads(unquote(match[2].rstrip(",; \t")))
                except json.JSONDecodeError as error:
                    raise ValueError(f"not valid JSON: {error.msg}") from None
                yield Labels((unquote(match[1]),), file.words(entries, f"{place}, box", _word))

    def file_name(self, split: str) -> str:
        return "Label.txt"

    def text(self, samples: Sequence[Sample], path: Path, classes: Mapping[str, int]) -> str:
        lines = []
        for sample in samples:
            entries = [
                {
                    "transcription": transcription(word),
                    "points": rounded(word.polygon),
                    "difficult": word.ignored,
                    **score_key(word),
                }
                for word in sample.words
            ]
            words = json.dumps(entries, ensure_ascii=False)
            lines.append(f"{picture_reference(sample, path)}\t{words}\n")
        return "".join(lines)


def _word(entry: Any, place: str) -> Word:
    return make_word(
        entry["points"],
        place,
        entry.get("transcription"),
        ignored=entry.get("difficult"),
        score=entry.get("score"),
    )
