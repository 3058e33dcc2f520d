"""The interface that every label format fills."""

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from glyphnas.data.formats.labelfile import IGNORED, LabelFile
from glyphnas.data.records import Sample, Word
from glyphnas.data.sources import File

PLAIN_CLASS = "text"

_AFFIX = re.compile(r"^(?:gt|res)[_-]|[_-]gt$", re.IGNORECASE)

Splits = Mapping[str, Sequence[Sample]]


@dataclass(frozen=True, eq=False)
class Labels:
    """One picture's words as a file gives them, before the picture has been found."""

    references: tuple[str, ...]  # the names or paths that the picture may have, likeliest first
    words: tuple[Word, ...]
    stated_size: tuple[int, int] | None = None
    split: str = ""
    identifier: str = ""
    embedded: str = ""  # the picture's file, in base64


class Format(ABC):
    """Reads and writes one kind of label file. An instance serves one set."""

    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    file_a_picture: ClassVar[bool] = True
    upright: ClassVar[bool] = True  # false where words are placed in the stored pixels
    in_shares: ClassVar[bool] = False  # coordinates are shares of the picture's size
    narrows: ClassVar[str] = ""  # a format that recognises all the files of this one too
    picture_folder: ClassVar[str] = ""  # where a written set keeps its pictures

    def __init__(self, files: Sequence[File] = ()) -> None:
        self.files = files

    @classmethod
    @abstractmethod
    def recognises(cls, file: LabelFile) -> bool:
        """Whether the file looks like this format, be it faulty or not."""

    @abstractmethod
    def read(self, file: LabelFile) -> Iterator[Labels]: ...

    @abstractmethod
    def render(self, out: Path, splits: Splits, *, results: bool) -> Iterator[tuple[Path, str]]:
        """The path and text of each file that holds these samples, a folder a split."""


class PictureFormat(Format):
    """A format with one file a picture, named after it."""

    prefixed: ClassVar[bool] = False  # gt_ for truths, res_ for results

    @abstractmethod
    def text(self, sample: Sample, path: Path, *, results: bool) -> str: ...

    def render(self, out: Path, splits: Splits, *, results: bool) -> Iterator[tuple[Path, str]]:
        prefix = ("res_" if results else "gt_") if self.prefixed else ""
        for split, samples in splits.items():
            for sample in samples:
                parent, stem = posixpath.split(sample.name)
                path = out / split / parent / f"{prefix}{stem}{self.suffixes[0]}"
                yield path, self.text(sample, path, results=results)


class SplitFormat(Format):
    """A format with one file for all the pictures of a split."""

    file_a_picture = False

    @abstractmethod
    def file_name(self, split: str) -> str: ...

    @abstractmethod
    def text(self, samples: Sequence[Sample], path: Path, classes: Mapping[str, int]) -> str: ...

    def render(self, out: Path, splits: Splits, *, results: bool) -> Iterator[tuple[Path, str]]:
        classes = class_numbers(splits)
        for split, samples in splits.items():
            path = out / split / self.file_name(split)
            yield path, self.text(samples, path, classes)


def own_names(file: File) -> tuple[str, ...]:
    """What the picture of a label file may be called: gt_img_1.txt is for img_1."""
    return tuple(dict.fromkeys([file.stem, _AFFIX.sub("", file.stem, count=1) or file.stem]))


def picture_reference(sample: Sample, label_path: Path) -> str:
    """How a label file at this path names the sample's picture."""
    if sample.picture is None:
        return f"{sample.name}.jpg"
    picture = sample.picture.parent.resolve() / sample.picture.name
    return Path(os.path.relpath(picture, label_path.parent.resolve())).as_posix()


def transcription(word: Word) -> str:
    """The text, in formats that mark an ignored word by it."""
    return IGNORED if word.ignored else word.text


def score_key(word: Word) -> dict[str, float]:
    return {} if word.score is None else {"score": float(word.score)}


def size_keys(sample: Sample) -> dict[str, int]:
    """Empty for labels without their picture, in a format that states no size."""
    known = sample.picture or sample.stated_size
    return dict(zip(("width", "height"), sample.size, strict=True)) if known else {}


def class_numbers(splits: Splits) -> dict[str, int]:
    """One numbering for all the splits, from 0."""
    words = (word for samples in splits.values() for sample in samples for word in sample.words)
    names = sorted({class_name(word) for word in words}) or [PLAIN_CLASS]
    return {name: number for number, name in enumerate(names)}


def class_name(word: Word) -> str:
    """LabelMe has one label for text and class; it is not made a class for each word."""
    return word.category if word.category not in ("", word.text, IGNORED) else PLAIN_CLASS
