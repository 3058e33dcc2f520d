"""`glyphnas data synth`."""

from dataclasses import dataclass
from pathlib import Path

from glyphnas.data.synthetic import write_scenes
from glyphnas.errors import InputError
from glyphnas.experiments.outcome import Outcome
from glyphnas.experiments.settings.synth import SynthSettings
from glyphnas.progress import Progress


@dataclass(frozen=True)
class SynthOutcome(Outcome):
    images: int
    boxes: int
    out: Path


def run(settings: SynthSettings, progress: Progress) -> SynthOutcome:
    out, counts = settings.out, {"train": settings.train, "test": settings.test}
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: exists and is not an empty folder; choose another --out")
    boxes = write_scenes(out, counts, settings.seed, progress, settings.lines)
    return SynthOutcome(sum(counts.values()), boxes, out)
