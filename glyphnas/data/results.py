"""Anyone's detections, in any format, paired with the truths that they answer."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from glyphnas.data.dataset import Dataset
from glyphnas.data.faults import Faults
from glyphnas.data.formats.base import Labels
from glyphnas.data.formats.mlt import Mlt
from glyphnas.data.formats.recognition import recognise
from glyphnas.data.pairing import Index, Name
from glyphnas.data.reading import place, read_labels
from glyphnas.data.records import Sample, Word
from glyphnas.data.sources import File, open_files
from glyphnas.errors import InputError

_CONFIDENCE = re.compile(r"\d+(?:[.,]\d+)?(?:e-?\d+)?", re.IGNORECASE)


def read_results(
    path: Path, dataset: Dataset, truths: Sequence[Sample], split: str, format: str | None = None
) -> list[tuple[Word, ...] | None]:
    """For each of `truths`, its detections in the frame of its words; None if it has no results.

    A result that answers no picture of the set is an error: the wrong folder would otherwise
    give a score that only looks poor.
    """
    index = _Truths(truths)
    with open_files(path) as files:
        kind, label_files = recognise(path, files, format, has_picture=index.has, results=True)
        reader = kind(files)
        found = list(read_labels(reader, label_files, Faults()))
    named = {labels.split for _, labels in found}
    if split in named and len(named) > 1:  # results for a whole set, a folder a split
        found = [(file, labels) for file, labels in found if labels.split == split]
    texts_are_scores = _texts_are_scores([word for _, labels in found for word in labels.words])
    if texts_are_scores and kind.name == Mlt.narrows and dataset.format == Mlt.name:
        reader = Mlt(files)  # an MLT submission has no script to show its frame by

    detections: dict[Sample, tuple[Word, ...]] = {}
    sources: dict[Sample, File] = {}
    strays = []
    for file, labels in found:
        if (truth := index.answered_by(labels, file)) is None:
            strays.append((file, labels))
            continue
        if (first := sources.setdefault(truth, file)) is not file:
            raise InputError(f"{first.shown} and {file.shown} both hold results for {truth.name}")
        size = None if truth.picture else truth.stated_size
        result = place(labels, file, reader, truth.name, truth.picture, size)
        words = (
            result.framed(upright=truth.words_are_upright).words
            if truth.is_turned
            else result.words
        )
        if texts_are_scores:
            words = tuple(replace(w, text="", score=float(w.text.replace(",", "."))) for w in words)
        detections[truth] = detections.get(truth, ()) + words

    if strays and detections:
        unscored = _unscored_names(dataset, truths)
        strays = [
            (f, s) for f, s in strays if not any(Name.of(r).key in unscored for r in s.references)
        ]
    if strays:
        file, labels = strays[0]
        name = labels.references[0] or f"image_id {labels.identifier}"
        raise InputError(
            f"{file.shown}: no truth is named {name}; the truths have names such as "
            f"{truths[0].name}. {len(strays)} of {len(found)} results match none: "
            "check the folder and --split"
        )
    return [detections.get(truth) for truth in truths]


class _Truths:
    def __init__(self, truths: Sequence[Sample]) -> None:
        self._names = Index((f"{truth.name}.jpg", truth) for truth in truths)
        self._pictures = Index((t.picture.as_posix(), t) for t in truths if t.picture)
        self._identifiers = {truth.identifier: truth for truth in truths if truth.identifier}

    def has(self, reference: str) -> bool:
        return self._names.has(reference) or self._pictures.has(reference)

    def answered_by(self, labels: Labels, file: File) -> Sample | None:
        if labels.identifier and not any(labels.references):
            by_id = self._identifiers.get(labels.identifier)
            return by_id or next(iter(self._names.find(labels.identifier, "")), None)
        for reference in labels.references:
            found = self._names.find(reference, file.folder)
            if len(found) != 1:
                found = self._pictures.find(reference, file.folder) or found
            if len(found) > 1:
                raise InputError(
                    f"{file.shown}: could answer {found[0].name} or {found[1].name}; "
                    "keep results in folders named like those of their pictures"
                )
            if found:
                return found[0]
        return None


def _texts_are_scores(words: Sequence[Word]) -> bool:
    """ICDAR's result files have a confidence where its truths have a text."""
    numbers = all(word.score is None and _CONFIDENCE.fullmatch(word.text) for word in words)
    return numbers and not all(word.text.isdecimal() for word in words)


def _unscored_names(dataset: Dataset, truths: Sequence[Sample]) -> Collection[str]:
    """Pictures of the set whose results may be passed over.

    A split that reuses the scored names is not among them: ICDAR 2015 has an img_1 in both of its
    splits, and results for the training pictures must not be scored against the test truths.
    """
    scored = {Name.of(truth.name).key for truth in truths}
    chosen = set(truths)
    names = {Name.of(picture).key for picture in dataset.unlabelled}
    for samples in dataset.splits.values():
        others = {Name.of(sample.name).key for sample in samples if sample not in chosen}
        if not others & scored:
            names |= others
    return names
