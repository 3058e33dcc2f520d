"""Which split a picture belongs to: by the names that a set gives, or else by its content."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from glyphnas.data.records import Sample

SPLITS = ("train", "validation", "test")
VALIDATION_SHARE = 0.1
REWARDING, REWARDING_WORDS = 48, 450  # pictures and words, whichever comes first

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training", "trainval", "trainset"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "valset", "eval"], "validation"),
    **dict.fromkeys(["test", "testing", "testset"], "test"),
}


@lru_cache(maxsize=4096)
def split_named(path: str) -> str:
    """The split that the deepest telling part of a path names, as in ch4_test_images; or ""."""
    for part in reversed(path.split("/")):
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", part)
        named = {SPLIT_NAMES.get(word.lower(), "") for word in words} - {""}
        if named == {"train", "validation"}:
            return "train"
        if len(named) == 1:
            return named.pop()
    return ""


def set_aside(samples: Sequence[Sample]) -> tuple[tuple[Sample, ...], tuple[Sample, ...]]:
    """Training and validation samples, by a hash of each picture's content.

    Adding pictures moves none, and copies fall on one side. The one exception is a set so small
    that a side would be empty: it lends that side the picture whose hash is nearest.
    """
    lots = [int(sample.digest[:12], 16) / 16**12 for sample in samples]
    distinct = sorted(set(lots))
    if len(distinct) < 2:
        return tuple(samples), ()
    bar = min(
        max(VALIDATION_SHARE, distinct[1] if distinct[0] >= VALIDATION_SHARE else 0), distinct[-1]
    )
    drawn = list(zip(samples, lots, strict=True))
    return tuple(s for s, lot in drawn if lot >= bar), tuple(s for s, lot in drawn if lot < bar)


def set_aside_rewarding(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """The samples that a search's children learn from, and those that give their rewards.

    A picture takes as long to score with one word as with twenty, so of every fifth picture, the
    most crowded are taken. A set with a single labelled picture has to use it for both.
    """
    words = {sample.digest: sum(not word.ignored for word in sample.words) for sample in samples}
    crowded = sorted(sorted(filter(words.__getitem__, words))[::5], key=lambda name: -words[name])
    before = accumulate((words[name] for name in crowded), initial=0)
    names = [n for n, total in zip(crowded, before, strict=False) if total < REWARDING_WORDS]
    rewarding = {sample.digest: sample for sample in samples if sample.digest in names[:REWARDING]}
    learning = [sample for sample in samples if sample.digest not in rewarding]
    if not any(words[sample.digest] for sample in learning):
        learning = list(samples)
    return learning, [rewarding[name] for name in names[:REWARDING]]
