"""From label files to samples: the steps that truths and results share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from glyphnas.data.faults import Faults
from glyphnas.data.formats.base import Format, Labels
from glyphnas.data.formats.labelfile import LabelFile
from glyphnas.data.records import Sample
from glyphnas.data.sources import File
from glyphnas.data.splits import split_named
from glyphnas.errors import InputError


def read_labels(
    format: Format, files: Sequence[File], faults: Faults
) -> Iterator[tuple[File, Labels]]:
    """Each picture's labels, with the split that their file's path names."""
    for file in files:
        label_file = LabelFile(file, faults)
        named = split_named(file.folder if format.file_a_picture else file.name)
        found: list[Labels] = []
        with faults.catching("unreadable label"), label_file.at(f"as {format.name}"):
            found.extend(format.read(label_file))
        for labels in found:
            yield file, labels if labels.split else replace(labels, split=named)


def place(
    labels: Labels,
    file: File,
    format: Format,
    name: str,
    picture: Path | None,
    size: tuple[int, int] | None = None,
) -> Sample:
    """The labels on their picture, in pixels. `size` stands in for a picture that is not there."""
    size = labels.stated_size or size
    sample = Sample(
        name, labels.words, picture, format.upright, size, file.shown, labels.identifier
    )
    if picture and size and sample.size != size:
        raise InputError(
            "{}: made for a picture of {}×{}, but {} has {}×{}; was it resized since?".format(
                file.shown, *size, picture, *sample.size
            )
        )
    if not format.in_shares:
        return sample
    if picture is None and size is None:
        raise InputError(
            f"{file.shown}: {format.name} labels are shares of a picture's size, "
            f"but found no picture named {name}"
        )
    size = sample.size
    words = tuple(replace(word, polygon=word.polygon * size) for word in labels.words)
    return replace(sample, words=words, stated_size=size)
