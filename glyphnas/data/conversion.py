"""Writing a set in another format, and finding what did not survive."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from glyphnas.data.dataset import Dataset
from glyphnas.data.formats import write_labels
from glyphnas.data.formats.base import PLAIN_CLASS, Format, class_name
from glyphnas.data.records import Sample, Word

_ROUNDING = 1.5  # pixels that a corner can move when a place and a size are both rounded
_EXACT = 0.02


def write_dataset(
    dataset: Dataset, format: type[Format], out: Path, on_picture: Callable[[int], None]
) -> None:
    """A folder a split, with the pictures' bytes unchanged, so that no picture changes sides."""
    splits: dict[str, list[Sample]] = {split: [] for split in dataset.splits}
    done = 0
    for split, samples in dataset.splits.items():
        for sample in samples:
            if sample.picture:
                copy = out / split / format.picture_folder / (sample.name + sample.picture.suffix)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(sample.picture, copy)
                sample = replace(sample, picture=copy)
            splits[split].append(sample)
            on_picture(done := done + 1)
    write_labels(format, out, splits)


def losses(before: Dataset, after: Dataset) -> dict[str, int]:
    """How many boxes lost what, by comparing a set with its copy as it is read back."""
    lost: Counter[str] = Counter()
    for split, samples in before.splits.items():
        part = after.splits.get(split, ()) if split else after.samples
        copies = {sample.name: sample for sample in part}
        for sample in samples:
            copy = copies.get(sample.name)
            if copy is None or len(copy.words) != len(sample.words):
                lost["picture"] += len(sample.words)
                continue
            if sample.picture:
                copy = copy.framed(upright=sample.words_are_upright)
            for word, twin in zip(sample.words, copy.words, strict=True):
                lost.update(_word_losses(word, twin))
    return dict(lost)


def _word_losses(word: Word, twin: Word) -> Iterator[str]:
    if word.text and word.text != twin.text:
        yield "text"
    if not word.ignored and class_name(word) not in (PLAIN_CLASS, twin.category):
        yield "class"
    if word.score is not None and twin.score is None:
        yield "score"
    if word.ignored != twin.ignored:
        yield "ignored"
    if word.polygon.shape != twin.polygon.shape:
        yield "shape"
    elif np.abs(word.polygon - twin.polygon).max() > _EXACT:
        # The corners may start elsewhere, so each is compared with its nearest.
        moved = max(np.abs(twin.polygon - corner).max(axis=1).min() for corner in word.polygon)
        if moved > _EXACT:
            yield "shape" if moved > _ROUNDING else "fraction"
