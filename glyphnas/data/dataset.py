"""A folder or zip of labelled pictures, in any format, as samples in splits."""

import base64
import binascii
import io
import os
import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from glyphnas.data.faults import Fault, Faults
from glyphnas.data.formats.base import Format, Labels, own_names
from glyphnas.data.formats.recognition import recognise
from glyphnas.data.pairing import Index, Name
from glyphnas.data.pictures import PICTURE_SUFFIXES, distinct_names
from glyphnas.data.reading import place, read_labels
from glyphnas.data.records import Sample
from glyphnas.data.sources import File, open_files, unpacked_path
from glyphnas.data.splits import SPLITS, set_aside, split_named
from glyphnas.errors import InputError
from glyphnas.files import replacing


@dataclass(frozen=True, eq=False)
class Dataset:
    """`splits` are the set's own, with "" for samples that it puts in none; these train.

    `unlabelled` are the pictures that no label names. They are left out, since nobody has said
    that they hold no text.
    """

    path: Path
    format: str
    splits: Mapping[str, tuple[Sample, ...]]
    unlabelled: tuple[str, ...] = ()
    faults: tuple[Fault, ...] = ()

    @property
    def samples(self) -> tuple[Sample, ...]:
        return tuple(sample for split in self.splits.values() for sample in split)

    @property
    def train(self) -> tuple[Sample, ...]:
        return self._train_and_validation[0]

    @property
    def validation(self) -> tuple[Sample, ...]:
        return self._train_and_validation[1]

    @property
    def test(self) -> tuple[Sample, ...]:
        return self.splits.get("test", ())

    @cached_property
    def _train_and_validation(self) -> tuple[tuple[Sample, ...], tuple[Sample, ...]]:
        train = self.splits.get("train") or self.splits.get("", ())
        if "validation" in self.splits or any(sample.picture is None for sample in train):
            return train, self.splits.get("validation", ())
        return set_aside(train)


def open_dataset(
    path: Path,
    *,
    format: str | None = None,
    classes: Sequence[str] = (),
    need_pictures: bool = True,
    collect_faults: bool = False,
    test_suffices: bool = False,
) -> Dataset:
    """Reads a set's labels. No picture is decoded.

    With `classes`, boxes of other classes are not text. Without `need_pictures`, a label whose
    picture is missing gives a sample all the same. With `collect_faults`, what cannot be read is
    left out and listed in `Dataset.faults`, where it would raise an InputError. With
    `test_suffices`, a training split may be passed over if the set has a test split.
    """
    faults = Faults(collect=collect_faults)
    with open_files(Path(path)) as files:
        # ICDAR's layout shows its splits before any file is read.
        if test_suffices and any(
            file.stem.startswith("gt_") and split_named(file.folder) == "test" for file in files
        ):
            files = [file for file in files if split_named(file.folder) != "train"]
        pictures = _Pictures(files)
        kind, label_files = recognise(path, files, format, has_picture=pictures.index.has)
        reader = kind(files)
        found = []
        for file, labels in read_labels(reader, label_files, faults):
            with faults.catching("unusable picture"):
                found.append(pictures.pair(labels, file, reader))
    if not found and not faults.found:
        raise InputError(f"{path}: its {kind.name} labels list no pictures")
    if need_pictures:
        require_pictures(path, [entry.sample for entry in found], faults)
    splits = _choose_classes(path, _into_splits(found, kind, faults), classes)
    return Dataset(Path(path), kind.name, splits, pictures.unclaimed(), tuple(faults.found))


@dataclass(frozen=True)
class _Entry:
    sample: Sample
    split: str
    path: str  # of the picture within the set, or where the label says that it is


class _Pictures:
    """A set's pictures, and which of them have been claimed by a label."""

    def __init__(self, files: Sequence[File]) -> None:
        self._files = [file for file in files if file.suffix in PICTURE_SUFFIXES]
        self.index = Index((file.name, file) for file in self._files)
        self._claimed: set[File] = set()

    def unclaimed(self) -> tuple[str, ...]:
        return tuple(file.shown for file in self._files if file not in self._claimed)

    def pair(self, labels: Labels, label: File, format: Format) -> _Entry:
        # An embedded picture is surer than a path, which a copy or a renaming leaves stale.
        references = own_names(label) if labels.embedded else labels.references
        found = next(filter(None, (self._find(r, label, labels.split) for r in references)), None)
        picture: Path | None
        if found:
            self._claimed.add(found)
            path, picture = found.name, found.on_disk()
        else:
            called = own_names(label)[-1] if format.file_a_picture else labels.references[0]
            path = posixpath.join(label.folder, called.replace("\\", "/"))
            picture = _unpack(labels.embedded, label) if labels.embedded else None
        name = Name.of(path)
        sample = place(labels, label, format, name.stem, picture)
        return _Entry(sample, labels.split or split_named(name.folder), path)

    def _find(self, reference: str, label: File, split: str) -> File | None:
        found = self.index.find(reference, label.folder, split)
        if len(found) > 1:
            raise InputError(
                f"{label.shown}: {reference} could be {found[0].shown} or {found[1].shown}; "
                "rename one, or put the labels beside their pictures"
            )
        if found:
            return found[0]
        if label.member is None and Name.of(reference).suffix:  # it may lie outside the folder
            outside = Path(label.shown).parent / reference.replace("\\", "/")
            if os.path.isfile(outside):  # noqa: PTH113  (False, not an error, for an absurd name)
                return File(posixpath.join(label.folder, reference), str(outside))
        return None


def _unpack(embedded: str, label: File) -> Path:
    try:
        content = base64.b64decode(embedded.rpartition(",")[2])
        suffix = (Image.open(io.BytesIO(content)).format or "png").lower()
    except binascii.Error, ValueError, UnidentifiedImageError:
        raise InputError(f"{label.shown}: its embedded picture cannot be read") from None
    path = unpacked_path(content, f"{label.stem}.{'jpg' if suffix in ('jpeg', 'mpo') else suffix}")
    if not path.exists():
        with replacing(path) as temporary:
            temporary.write_bytes(content)
    return path


def require_pictures(path: Path, samples: Sequence[Sample], faults: Faults) -> None:
    """Reports each sample that lacks its picture, or the whole set if all do."""
    lacking = [sample for sample in samples if sample.picture is None]
    if len(lacking) == len(samples) > 1:
        faults.fail(
            "picture not found",
            f"{path}: holds labels but none of their pictures; expected {lacking[0].name}.jpg or "
            f".png for {lacking[0].source}; give the folder that holds both",
        )
        return
    for sample in lacking:
        faults.fail(
            "picture not found",
            f"{sample.source}: found no picture; expected {sample.name}.jpg or .png in {path}",
        )


def _into_splits(
    entries: Sequence[_Entry], format: type[Format], faults: Faults
) -> dict[str, tuple[Sample, ...]]:
    """Each split's samples, one a picture and each with a name of its own."""
    rest = "train" if any(entry.split for entry in entries) else ""
    grouped: dict[str, dict[str, Sample]] = {split: {} for split in ("", *SPLITS)}
    for entry in entries:
        samples, sample = grouped[entry.split or rest], entry.sample
        if (first := samples.get(entry.path)) is None:
            samples[entry.path] = sample
        elif format.file_a_picture or first.source != sample.source:
            if _outlines(first) != _outlines(sample):
                faults.fail(
                    "labelled twice",
                    f"{sample.source} and {first.source} give different labels for "
                    f"{entry.path}; remove one, or add the picture that is missing",
                )
        else:  # a list of pictures may name one again
            known = _outlines(first)
            more = tuple(w for w in sample.words if (w.polygon.tobytes(), w.ignored) not in known)
            samples[entry.path] = replace(first, words=first.words + more)
    return {split: _named(samples) for split, samples in grouped.items() if samples}


def _outlines(sample: Sample) -> set[tuple[bytes, bool]]:
    return {(word.polygon.tobytes(), word.ignored) for word in sample.words}


def _named(samples: Mapping[str, Sample]) -> tuple[Sample, ...]:
    wanted = [sample.name for sample in samples.values()]
    names = distinct_names(wanted, [Path("/", path) for path in samples])
    return tuple(
        sample if name == sample.name else replace(sample, name=name)
        for name, sample in zip(names, samples.values(), strict=True)
    )


def _choose_classes(
    path: Path, splits: dict[str, tuple[Sample, ...]], classes: Sequence[str]
) -> dict[str, tuple[Sample, ...]]:
    if not classes:
        return splits
    chosen = set(classes)
    words = (word for samples in splits.values() for sample in samples for word in sample.words)
    present = Counter(word.category for word in words if word.category)
    if unknown := chosen - set(present):
        have = ", ".join(name for name, _ in present.most_common(20)) or "none"
        raise InputError(f"{path}: no box has the class {min(unknown)!r}; its classes: {have}")
    return {
        split: tuple(
            replace(s, words=tuple(w for w in s.words if w.ignored or w.category in chosen))
            for s in samples
        )
        for split, samples in splits.items()
    }
