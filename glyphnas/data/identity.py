"""Names that follow from content, to tell whether two runs had the same data."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any

from glyphnas.data.records import Sample


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def samples_digest(samples: Sequence[Sample]) -> str:
    """Of the pictures and their boxes, whatever the files are called and wherever they lie."""
    return digest(
        sorted(
            digest([sample.digest, [(w.polygon.tolist(), w.ignored) for w in sample.words]])
            for sample in samples
        )
    )


def fairly_ordered(samples: Iterable[Sample]) -> list[Sample]:
    """By their hashes: the same order under any names, and the first few are a fair sample."""
    return sorted(samples, key=lambda sample: sample.digest)
