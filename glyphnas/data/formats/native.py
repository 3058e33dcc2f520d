"""Our own format, `json`: a file a picture, which carries all that a word has."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glyphnas.data.formats.base import (
    Labels,
    PictureFormat,
    own_names,
    picture_reference,
    score_key,
    size_keys,
)
from glyphnas.data.formats.labelfile import LabelFile, make_word, rounded, stated_size
from glyphnas.data.records import Sample, Word
from glyphnas.files import check_stamp, stamp

KIND, VERSION = "words", 1


class Native(PictureFormat):
    name = "json"
    suffixes = (".json",)

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        return f'"glyphnas-{KIND}"' in file.text

    def read(self, file: LabelFile) -> Iterator[Labels]:
        document = check_stamp(file.document(), KIND, VERSION, file.file.shown)

        def word(entry: Any, place: str) -> Word:
            return make_word(
                entry["polygon"],
                place,
                entry.get("text"),
                ignored=entry.get("ignored"),
                score=entry.get("score"),
                category=entry.get("class", ""),
            )

        yield Labels(
            (*own_names(file.file), str(document.get("picture", ""))),
            file.words(document["words"], "word", word),
            stated_size(document.get("width"), document.get("height")),
        )

    def text(self, sample: Sample, path: Path, *, results: bool) -> str:
        document = {
            **stamp(KIND, VERSION),
            "picture": picture_reference(sample, path),
            **size_keys(sample),
        }
        document["words"] = [
            {
                "polygon": rounded(word.polygon),
                **score_key(word),
                **({"text": word.text} if word.text else {}),
                **({"class": word.category} if word.category else {}),
                **({"ignored": True} if word.ignored else {}),
            }
            for word in sample.words
        ]
        return json.dumps(document, ensure_ascii=False) + "\n"
