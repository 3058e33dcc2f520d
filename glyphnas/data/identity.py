"""Names that follow from content, to tell whether two runs had the same data."""

import hashlib
import json
from collections.abc import Sequence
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
