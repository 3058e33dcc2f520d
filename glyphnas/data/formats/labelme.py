"""LabelMe, and X-AnyLabeling which extends it: a JSON file a picture, in the upright picture.

A shape's label serves as its text and as its class, unless its description holds the text.
"""

import cmath
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glyphnas.data.formats.base import (
    PLAIN_CLASS,
    Labels,
    PictureFormat,
    class_name,
    own_names,
    picture_reference,
    score_key,
    size_keys,
)
from glyphnas.data.formats.labelfile import (
    IGNORED,
    LabelFile,
    is_set,
    make_word,
    pairs,
    rounded,
    stated_size,
    upright_box,
)
from glyphnas.data.pairing import Name
from glyphnas.data.records import Sample, Word

_NO_AREA = ("point", "points", "line")
_IGNORING_FLAGS = ("difficult", "ignore", "ignored")


class LabelMe(PictureFormat):
    name = "labelme"
    suffixes = (".json",)

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        return file.has_key("shapes")

    def read(self, file: LabelFile) -> Iterator[Labels]:
        document = file.document()

        def word(shape: Any, place: str) -> Word | None:
            kind = shape.get("shape_type") or "polygon"
            if kind in _NO_AREA or (kind == "linestrip" and len(shape["points"]) < 3):
                file.faults.note("no area", f"{file.file.shown}, {place}: a {kind}; left out")
                return None
            label = "" if shape["label"] is None else str(shape["label"]).strip()
            flags = {**(shape.get("flags") or {}), **shape}
            return make_word(
                _outline(kind, pairs(shape["points"])),
                place,
                shape.get("description") or ("" if label == PLAIN_CLASS else label),
                ignored=any(is_set(flags.get(flag)) for flag in _IGNORING_FLAGS),
                score=shape.get("score"),
                category=label,
            )

        # imagePath goes stale when files are renamed or copied, so the file's own name leads.
        path = (str(document.get("imagePath") or ""),)
        own = own_names(file.file)
        yield Labels(
            path + own if Name.of(path[0]).stem in own else own + path,
            file.words(document["shapes"], "shape", word),
            stated_size(document.get("imageWidth"), document.get("imageHeight")),
            embedded=str(document.get("imageData") or ""),
        )

    def text(self, sample: Sample, path: Path, *, results: bool) -> str:
        size = size_keys(sample)
        document: dict[str, Any] = {
            "version": "5.5.0",
            "flags": {},
            "shapes": [_shape(word) for word in sample.words],
            "imagePath": picture_reference(sample, path),
            "imageData": None,
            "imageHeight": size.get("height"),
            "imageWidth": size.get("width"),
        }
        return json.dumps(document, ensure_ascii=False) + "\n"


def _outline(kind: str, points: list[tuple[float, float]]) -> Any:
    if len(points) != 2 or kind not in ("rectangle", "mask", "circle"):
        return points
    if kind != "circle":
        return upright_box(*points[0], *points[1])
    centre, edge = (complex(*point) for point in points)
    rim = (centre + cmath.rect(abs(edge - centre), step * math.tau / 16) for step in range(16))
    return [(point.real, point.imag) for point in rim]


def _shape(word: Word) -> dict[str, Any]:
    label = IGNORED if word.ignored else class_name(word)
    if label == PLAIN_CLASS and word.text:
        label = word.text
    return {
        "label": label,
        "points": rounded(word.polygon),
        "group_id": None,
        "description": "" if word.text == label != PLAIN_CLASS else word.text,
        "shape_type": "polygon",
        "flags": {},
        **score_key(word),
    }
