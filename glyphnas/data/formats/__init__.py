"""Label formats: one small module each, behind the interface in `base`."""

from collections.abc import Sequence
from pathlib import Path

from glyphnas.data.formats.base import Folders, Format
from glyphnas.data.formats.icdar2015 import Icdar2015
from glyphnas.data.formats.native import Native
from glyphnas.data.records import Sample
from glyphnas.errors import InputError
from glyphnas.files import write_text

FORMATS: dict[str, type[Format]] = {format.name: format for format in (Icdar2015, Native)}

_ALIASES = {"mlt": "icdar2017-mlt", "icdar2017": "icdar2017-mlt", "msra": "msra-td500"}


def format_named(name: str) -> type[Format]:
    spelling = name.lower().replace("_", "-")
    if format := FORMATS.get(_ALIASES.get(spelling, spelling)):
        return format
    raise InputError(f"there is no format {name!r}; choose one of {', '.join(FORMATS)}")


def write_results(format: str, samples: Sequence[Sample], out: Path) -> None:
    """Writes detections into the folder `out`, in a form that `evaluate` reads back.

    Formats with one file for a whole set need all of its samples in one call.
    """
    write_labels(format_named(format), {out: samples}, results=True)


def write_labels(format: type[Format], folders: Folders, *, results: bool = False) -> None:
    framed = {
        folder: [sample.framed(upright=format.upright) for sample in samples]
        for folder, samples in folders.items()
    }
    for path, text in format().render(framed, results=results):
        write_text(path, text)
