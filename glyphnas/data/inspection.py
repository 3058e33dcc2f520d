"""Faults that reading lets pass: odd boxes, damaged pictures, and pictures in two splits."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from glyphnas.data.dataset import Dataset
from glyphnas.data.faults import Fault
from glyphnas.data.records import Sample
from glyphnas.errors import InputError
from glyphnas.geometry.quads import signed_area

_SLACK = 1  # pixels: tools disagree on whether an edge's last pixel is inside


def inspect(
    dataset: Dataset, on_picture: Callable[[int], None]
) -> tuple[list[Fault], list[Sample]]:
    """The faults, and the samples whose pictures can be read. Each is decoded once."""
    faults: list[Fault] = []
    readable: list[Sample] = []
    first_seen: dict[str, tuple[str, Sample]] = {}
    placed = [(split, sample) for split, samples in dataset.splits.items() for sample in samples]
    pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1))  # few, as each holds a whole picture
    try:
        errors = pool.map(_picture_error, dataset.samples)
        for done, ((split, sample), error) in enumerate(zip(placed, errors, strict=True), start=1):
            size = sample.stated_size
            if error:
                faults.append(Fault("unusable picture", error, fatal=True))
            elif sample.picture:
                size = sample.size
                readable.append(sample)
                other_split, other = first_seen.setdefault(sample.digest, (split, sample))
                if other_split != split:
                    message = f"{sample.picture} ({split}) is {other.picture} ({other_split})"
                    faults.append(Fault("picture in two splits", message))
            faults.extend(_box_faults(sample, size))
            on_picture(done)
    finally:
        pool.shutdown(cancel_futures=True)
    return faults, readable


def _picture_error(sample: Sample) -> str:
    try:
        if sample.picture:
            _ = sample.pixels(), sample.digest
    except InputError as error:
        return str(error)
    return ""


def _box_faults(sample: Sample, size: tuple[int, int] | None) -> Iterator[Fault]:
    seen: dict[frozenset[tuple[float, ...]], str] = {}
    for word in sample.words:
        where = f"{sample.source}, {word.place}"
        corners = word.polygon.tolist()
        distinct = frozenset(map(tuple, corners))
        if abs(signed_area(corners)) < 1e-6:
            yield Fault("no area", f"{where}: the box has no area")
        elif len(distinct) < len(corners):
            yield Fault("repeated corner", f"{where}: a corner is given twice")
        if word.untwisted:
            yield Fault("bow-tie", f"{where}: the edges cross; read in the untwisted order")
        if distinct in seen:
            yield Fault("repeated box", f"{where}: the same box as {seen[distinct]}")
        seen.setdefault(distinct, word.place)
        if size:
            width, height = size
            if not all(
                -_SLACK <= x <= width + _SLACK and -_SLACK <= y <= height + _SLACK
                for x, y in corners
            ):
                yield Fault("outside the picture", f"{where}: reaches past {width}×{height}")
