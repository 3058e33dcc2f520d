"""Label formats: one small module each, behind the interface in `base`."""

from collections.abc import Iterator
from pathlib import Path

from glyphnas.data.formats.base import Format, Splits
from glyphnas.data.formats.coco import Coco
from glyphnas.data.formats.icdar2013 import Icdar2013
from glyphnas.data.formats.icdar2015 import Icdar2015
from glyphnas.data.formats.labelme import LabelMe
from glyphnas.data.formats.mlt import Mlt
from glyphnas.data.formats.mmocr import Mmocr
from glyphnas.data.formats.msra import Msra
from glyphnas.data.formats.native import Native
from glyphnas.data.formats.paddleocr import PaddleOcr
from glyphnas.data.formats.yolo import YoloObb
from glyphnas.errors import InputError
from glyphnas.files import write_text

FORMATS: dict[str, type[Format]] = {
    format.name: format
    for format in (
        Icdar2015,
        Mlt,
        Icdar2013,
        Msra,
        PaddleOcr,
        Mmocr,
        Coco,
        LabelMe,
        YoloObb,
        Native,
    )
}

_ALIASES = {"mlt": "icdar2017-mlt", "icdar2017": "icdar2017-mlt", "msra": "msra-td500"}


def format_named(name: str) -> type[Format]:
    spelling = name.lower().replace("_", "-")
    if format := FORMATS.get(_ALIASES.get(spelling, spelling)):
        return format
    raise InputError(f"there is no format {name!r}; choose one of {', '.join(FORMATS)}")


def render_labels(
    format: type[Format], out: Path, splits: Splits, *, results: bool = False
) -> Iterator[tuple[Path, str]]:
    """The path and text of each file. With `results`, they are detections, for `evaluate`."""
    framed = {
        split: [sample.framed(upright=format.upright) for sample in samples]
        for split, samples in splits.items()
    }
    return format().render(out, framed, results=results)


def write_labels(format: type[Format], out: Path, splits: Splits, *, results: bool = False) -> None:
    for path, text in render_labels(format, out, splits, results=results):
        write_text(path, text)
