"""COCO: one JSON file a split, of images and their annotations; or COCO's list of results."""

import json
import math
from collections import defaultdict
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
from glyphnas.data.formats.labelfile import (
    LabelFile,
    is_set,
    make_word,
    pairs,
    rounded,
    stated_size,
    turned_box,
)
from glyphnas.data.records import Sample, Word
from glyphnas.geometry.quads import signed_area, tightest_rectangle

_TEXT_KEYS = ("text", "transcription", "utf8_string")


class Coco(SplitFormat):
    name = "coco"
    suffixes = (".json",)

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        if file.has_key("image_id"):
            return file.has_key("bbox") or file.has_key("segmentation")
        return file.has_key("images") and (file.has_key("annotations") or file.has_key("file_name"))

    def read(self, file: LabelFile) -> Iterator[Labels]:
        document = file.document()
        if isinstance(document, list):  # results, which know their pictures by the truths' ids
            ids = dict.fromkeys(str(entry["image_id"]) for entry in document)
            document = {
                "images": [{"id": i, "file_name": ""} for i in ids],
                "annotations": document,
            }
        if "annotations" not in document:  # a test set's list of pictures, with no labels
            return
        names = {str(entry["id"]): entry["name"] for entry in document.get("categories") or []}
        images = {str(image["id"]): image for image in document["images"]}
        if len(images) < len(document["images"]):
            raise ValueError("two of its images have the same id")
        words: dict[str, list[Word]] = defaultdict(list)
        for number, entry in enumerate(document["annotations"], start=1):
            with file.at(place := f"annotation {number}"):
                if (image_id := str(entry["image_id"])) not in images:
                    raise ValueError(f"no image has its image_id, {image_id}")
                words[image_id].append(_word(entry, place, names))
                file.check_count(len(words[image_id]))
        for image_id, image in images.items():
            with file.at(f"image {image_id}"):
                size = stated_size(image.get("width"), image.get("height"))
                reference = str(image["file_name"])
                yield Labels((reference,), tuple(words[image_id]), size, identifier=image_id)

    def file_name(self, split: str) -> str:
        return f"instances_{split}.json" if split else "instances.json"

    def text(self, samples: Sequence[Sample], path: Path, classes: Mapping[str, int]) -> str:
        images: list[dict[str, Any]] = []
        annotations: list[dict[str, Any]] = []
        for image_id, sample in enumerate(samples, start=1):
            reference = picture_reference(sample, path)
            images.append({"id": image_id, "file_name": reference, **size_keys(sample)})
            for word in sample.words:
                corner = word.polygon.min(axis=0)
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": image_id,
                        "category_id": classes[class_name(word)] + 1,
                        "segmentation": [rounded(word.polygon.ravel())],
                        "bbox": rounded([*corner, *(word.polygon.max(axis=0) - corner)]),
                        "area": round(abs(signed_area(word.polygon.tolist())), 2),
                        "iscrowd": int(word.ignored),
                        **({"text": word.text} if word.text else {}),
                        **score_key(word),
                    }
                )
        categories = [{"id": number + 1, "name": name} for name, number in classes.items()]
        document = {"images": images, "annotations": annotations, "categories": categories}
        return json.dumps(document, ensure_ascii=False) + "\n"


def _word(entry: Any, place: str, names: dict[str, str]) -> Word:
    keys = {**(entry.get("attributes") or {}), **entry}  # CVAT keeps a text among the attributes
    category = str(entry.get("category_id", ""))
    return make_word(
        _outline(entry),
        place,
        next((keys[key] for key in _TEXT_KEYS if key in keys), ""),
        ignored=is_set(entry.get("iscrowd")) or is_set(keys.get("ignore")),
        score=entry.get("score"),
        category=names.get(category, category),
    )


def _outline(entry: Any) -> Any:
    """The polygon; the rectangle around several; or, for a mask or nothing, the `bbox`."""
    parts = entry.get("segmentation")
    if not isinstance(parts, list) or not any(parts):
        x, y, width, height = map(float, entry["bbox"])
        degrees = float((entry.get("attributes") or {}).get("rotation") or 0)  # CVAT's
        return turned_box(x, y, width, height, math.radians(degrees))
    if not isinstance(parts[0], list) or all(len(part) == 2 for part in parts):
        return parts  # one polygon, without the list around it
    if len(parts) == 1:
        return parts[0]
    return tightest_rectangle([corner for part in parts for corner in pairs(part)]).tolist()
