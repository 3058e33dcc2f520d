"""A set of synthetic scenes on disk."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from glyphnas.data.formats import format_named, write_labels
from glyphnas.data.pictures import write_picture
from glyphnas.data.records import Sample
from glyphnas.data.scenes import draw_scene
from glyphnas.progress import Progress


def write_scenes(
    out: Path, counts: Mapping[str, int], seed: int, progress: Progress, lines: bool = False
) -> int:
    """So many scenes for each split, whole or not at all. Returns the number of words."""
    out.parent.mkdir(parents=True, exist_ok=True)
    scenes = [(split, n) for split, count in counts.items() for n in range(1, count + 1)]
    boxes = 0
    with tempfile.TemporaryDirectory(prefix=".scenes-", dir=out.parent) as scratch:
        staging = Path(scratch, "scenes")
        for done, (split, number) in enumerate(scenes, 1):
            pixels, words = draw_scene(
                np.random.default_rng([seed, number, *split.encode()]), lines
            )
            write_picture(staging / split / f"img_{number}.jpg", pixels)
            sample = Sample(name=f"img_{number}", words=tuple(words))
            write_labels(format_named("icdar2015"), staging, {split: [sample]})
            boxes += len(words)
            progress.update("Drawing scenes", done / len(scenes))
        staging.replace(out)
    return boxes
