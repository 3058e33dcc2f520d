"""MMOCR 1.x: one JSON file a split, with a `data_list`, in the stored pixels."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from glyphnas.data.formats.base import (
    Labels,
    SplitFormat,
    class_name,
    picture_reference,
    score_key,
    size_keys,
)
from glyphnas.data.formats.labelfile import LabelFile, make_word, rounded, stated_size, upright_box
from glyphnas.data.records import Sample, Word


class Mmocr(SplitFormat):
    name = "mmocr"
    suffixes = (".json",)
    upright = False

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        # Recognition sets have the same keys, but no places.
        return file.has_key("data_list") and not file.file.stem.startswith("textrecog")

    def read(self, file: LabelFile) -> Iterator[Labels]:
        document = file.document()
        categories = (document.get("metainfo") or {}).get("category") or []
        names = {category["id"]: category["name"] for category in categories}

        def word(entry: Any, place: str) -> Word:
            return make_word(
                entry.get("polygon") or upright_box(*entry["bbox"]),
                place,
                entry.get("text"),
                ignored=entry.get("ignore"),
                score=entry.get("score"),
                category=names.get(entry.get("bbox_label"), ""),
            )

        for number, picture in enumerate(document["data_list"], start=1):
            with file.at(place := f"picture {number}"):
                yield Labels(
                    (str(picture["img_path"]),),
                    file.words(picture["instances"], f"{place}, instance", word),
                    stated_size(picture.get("width"), picture.get("height")),
                )

    def file_name(self, split: str) -> str:
        return f"textdet_{split}.json" if split else "textdet.json"

    def text(self, samples: Sequence[Sample], path: Path, classes: Mapping[str, int]) -> str:
        metainfo = {
            "dataset_type": "TextDetDataset",
            "task_name": "textdet",
            "category": [{"id": number, "name": name} for name, number in classes.items()],
        }
        pictures = [
            {
                "img_path": picture_reference(sample, path),
                **size_keys(sample),
                "instances": [
                    {
                        "polygon": rounded(word.polygon.ravel()),
                        "bbox": rounded([*word.polygon.min(axis=0), *word.polygon.max(axis=0)]),
                        "bbox_label": classes[class_name(word)],
                        "ignore": word.ignored,
                        **({"text": word.text} if word.text else {}),
                        **score_key(word),
                    }
                    for word in sample.words
                ],
            }
            for sample in samples
        ]
        return json.dumps({"metainfo": metainfo, "data_list": pictures}, ensure_ascii=False) + "\n"
