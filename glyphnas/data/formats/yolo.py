"""YOLO-OBB: a class number and four corners as shares of the upright picture's size.

`data.yaml` names the classes and may give the splits. The format has no mark for ignored regions,
and to drop them would teach them as background, so they are kept as a class named `###`.
"""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import yaml

from glyphnas.data.faults import Faults
from glyphnas.data.formats.base import Labels, Splits, class_name, class_numbers
from glyphnas.data.formats.labelfile import IGNORED, LabelFile, make_word
from glyphnas.data.formats.rows import Row, RowFormat, in_shares
from glyphnas.data.pairing import Name, mirror
from glyphnas.data.records import Sample, Word
from glyphnas.data.sources import File
from glyphnas.errors import InputError
from glyphnas.geometry.quads import four_corners

_SPLIT_KEYS = {"train": "train", "val": "validation", "test": "test"}
_FURTHEST_SHARE = 5  # a corner may lie outside the picture; further than this, it is in pixels


@dataclass(frozen=True)
class _Settings:
    """What `data.yaml` says. A split is keyed by `mirror` of a folder or of a listed picture."""

    names: dict[int, str] = field(default_factory=dict)
    splits: dict[tuple[str, ...], str] = field(default_factory=dict)


class YoloObb(RowFormat):
    name = "yolo-obb"
    in_shares = True
    picture_folder = "images"
    count = 9
    header = r"class[a-z]*?x\d?y\d?x\d?y\d?x\d?y\d?x\d?y"

    def __init__(self, files: Sequence[File] = ()) -> None:
        super().__init__(files)
        self._names: dict[int, str] = {}
        self._numbers: dict[str, int] = {}

    @classmethod
    def recognises(cls, file: LabelFile) -> bool:
        def fits(row: Row) -> bool:
            if len(row.numbers) >= 9 and row.separator is None:
                return True
            return len(row.numbers) in (5, 6, 9, 10) and in_shares(row.numbers[1:9])

        return cls.most_lines(file, fits)

    def read(self, file: LabelFile) -> Iterator[Labels]:
        folder = file.file.folder
        while folder and folder not in self._settings:
            folder = posixpath.dirname(folder)
        settings = self._settings.get(folder) or next(iter(self._settings.values()), _Settings())
        self._names = settings.names
        place = (*mirror(file.file.folder.removeprefix(folder)), Name.of(file.file.stem).key)
        within = (place[:length] for length in range(len(place), -1, -1))
        split = next((settings.splits[part] for part in within if part in settings.splits), "")
        for labels in super().read(file):
            yield replace(labels, split=split)

    @cached_property
    def _settings(self) -> dict[str, _Settings]:
        """By folder. Other YAML files, such as a training run's arguments, name no classes."""
        files = {file.name: file for file in self.files}
        found = {}
        for file in self.files:
            label = LabelFile(file, Faults())
            if file.suffix in (".yaml", ".yml") and "names" in label.text:
                found[file.folder] = _read_settings(label, files)
            elif file.stem + file.suffix in ("classes.txt", "obj.names"):
                names = dict(enumerate(line for _, line in label.lines()))
                found.setdefault(file.folder, _Settings(names))
        return found

    def too_few(self, row: Row) -> str:
        upright = "; upright YOLO boxes are not YOLO-OBB" if len(row.numbers) == 5 else ""
        return super().too_few(row) + upright

    def word(self, numbers: list[float], text: str, place: str) -> Word:
        index, *shares = numbers
        if not (index.is_integer() and index >= 0):
            raise ValueError(f"expected a class number first, found {index:g}")
        if self._names and index not in self._names:
            raise ValueError(f"class {index:g} is not among the set's {len(self._names)} names")
        if abs(furthest := max(shares, key=abs)) > _FURTHEST_SHARE:
            raise ValueError(f"expected shares of the picture's size, 0 to 1, found {furthest:g}")
        after = text.strip(",").replace(",", ".").split()
        if len(after) > 1:
            raise ValueError(f"expected 9 numbers and perhaps a score, found {9 + len(after)}")
        name = self._names.get(int(index), f"{index:g}")
        return make_word(shares, place, score=after[0] if after else None, category=name)

    def render(self, out: Path, splits: Splits, *, results: bool) -> Iterator[tuple[Path, str]]:
        self._numbers = class_numbers(splits)
        if any(word.ignored for samples in splits.values() for s in samples for word in s.words):
            self._numbers[IGNORED] = len(self._numbers)
        for split, samples in splits.items():
            folder = out / split / ("" if results else "labels")
            yield from super().render(folder, {"": samples}, results=results)
        if not results:
            yield out / "data.yaml", self._describe(splits)

    def _describe(self, splits: Splits) -> str:
        folders = {split or "train": posixpath.join(split, self.picture_folder) for split in splits}
        if "train" in folders:  # trainers demand the key, and it is read back as no split
            folders.setdefault("validation", folders["train"])
        document: dict[str, object] = {
            key: folders[split] for key, split in _SPLIT_KEYS.items() if split in folders
        }
        document["names"] = dict(enumerate(self._numbers))
        return yaml.safe_dump(document, allow_unicode=True, sort_keys=False)

    def line(self, word: Word, index: int, sample: Sample, *, results: bool) -> str:
        shares = four_corners(word.polygon) / np.array(sample.size)
        score = [word.score] if results and word.score is not None else []
        number = self._numbers[IGNORED if word.ignored else class_name(word)]
        return " ".join([str(number), *(f"{value:.6f}" for value in [*shares.flat, *score])])


def _read_settings(file: LabelFile, files: dict[str, File]) -> _Settings:
    try:
        document = yaml.load(file.text, yaml.BaseLoader)  # strings only: a class may be called no
        names = document.get("names", {})
        numbered = enumerate(names) if isinstance(names, list) else names.items()
        settings = _Settings({int(number): name.strip() for number, name in numbered})
        for key, split in _SPLIT_KEYS.items():
            entries = document.get(key) or []
            for entry in [entries] if isinstance(entries, str) else entries:
                for place in _places(entry, file.file.folder, files):
                    settings.splits.setdefault(place, split)
    except (yaml.YAMLError, AttributeError, TypeError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{file.file.shown}: not a YOLO data file: {cause}") from None
    return settings


def _places(entry: str, folder: str, files: dict[str, File]) -> Iterator[tuple[str, ...]]:
    """Where a split's pictures are: `entry` is a folder, or a text file that lists them."""
    listing = files.get(posixpath.normpath(posixpath.join(folder, entry)))
    if listing is None:
        yield mirror(entry)
        return
    for _, line in LabelFile(listing, Faults()).lines():
        picture = Name.of(line)
        parts = mirror(picture.folder)
        # A list may hold paths from another machine, which only end as ours do.
        yield from ((*parts[start:], picture.key) for start in range(len(parts) + 1))
