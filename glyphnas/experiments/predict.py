"""`glyphnas predict`."""

import filecmp
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from glyphnas.data.drawing import draw_words
from glyphnas.data.formats import format_named, write_results
from glyphnas.data.pictures import find_pictures, read_picture, write_picture
from glyphnas.data.records import Sample
from glyphnas.errors import InputError
from glyphnas.experiments.load import load
from glyphnas.experiments.settings.predict import PredictSettings
from glyphnas.inference.cutouts import upright_crop
from glyphnas.inference.detector import Detector
from glyphnas.progress import Progress


@dataclass(frozen=True)
class PredictOutcome:
    images: int
    boxes: int
    seconds: float
    out: Path

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"out": str(self.out)}


def run(settings: PredictSettings, progress: Progress) -> PredictOutcome:
    out = settings.out
    format_named(settings.format)
    own = [(out / folder).resolve() for folder in ("drawn", "crops")]
    pictures = [
        (name, path)
        for name, path in find_pictures(settings.images)
        if path in settings.images or not any(map(path.resolve().is_relative_to, own))
    ]
    detector = load(settings.model, settings.device)
    began, samples, faults = time.monotonic(), [], []
    out.mkdir(parents=True, exist_ok=True)
    # Two hidden folders deep would change the paths that label files give for their pictures.
    with tempfile.TemporaryDirectory(prefix=".predict-", dir=out.resolve().parent) as staging:
        for done, (name, path) in enumerate(pictures, 1):
            try:
                samples.append(_detect(detector, name, path, settings, Path(staging)))
            except InputError as error:
                faults.append(str(error))
            progress.update("Detecting", done / len(pictures), f"{done} of {len(pictures)}")
        write_results(settings.format, samples, Path(staging))
        _publish(Path(staging), out, settings.overwrite)
    if faults:
        raise InputError("\n".join([*faults, f"The other {len(samples)} results are in {out}."]))
    boxes = sum(len(sample.words) for sample in samples)
    return PredictOutcome(len(samples), boxes, round(time.monotonic() - began, 3), out)


def _detect(
    detector: Detector, name: str, path: Path, settings: PredictSettings, folder: Path
) -> Sample:
    pixels = read_picture(path)
    words = detector(pixels)
    if settings.draw:
        write_picture(folder / "drawn" / f"{name}.jpg", draw_words(pixels, words))
    if settings.crops:
        for number, word in enumerate(words, 1):
            write_picture(folder / "crops" / name / f"{number}.png", upright_crop(pixels, word))
    return Sample(name=name, words=tuple(words), picture=path)


def _publish(staging: Path, out: Path, overwrite: bool) -> None:
    """Move every file or none: what stands in the way may be another model's, or corrected."""
    moves = {new: out / new.relative_to(staging) for new in staging.rglob("*") if new.is_file()}
    for new, old in moves.items():
        if old.exists() and not overwrite and not filecmp.cmp(new, old, shallow=False):
            raise InputError(
                f"{old}: exists, with other content; choose another --out, or add --overwrite"
            )
    for new, old in moves.items():
        old.parent.mkdir(parents=True, exist_ok=True)
        new.replace(old)
