"""`glyphnas data synth`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from glyphnas.data.synthetic import write_scenes
from glyphnas.errors import InputError
from glyphnas.experiments.settings.synth import SynthSettings
from glyphnas.progress import Progress


@dataclass(frozen=True)
class SynthOutcome:
    images: int
    boxes: int
    out: Path

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"out": str(self.out)}


def run(settings: SynthSettings, progress: Progress) -> SynthOutcome:
    out, counts = settings.out, {"train": settings.train, "test": settings.test}
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: exists and is not an empty folder; choose another --out")
    boxes = write_scenes(out, counts, settings.seed, progress, settings.lines)
    return SynthOutcome(sum(counts.values()), boxes, out)
