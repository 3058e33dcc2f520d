"""`glyphnas predict`."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from glyphnas.data.drawing import draw_words
from glyphnas.data.formats import format_named, render_labels
from glyphnas.data.pictures import Pixels, encode_picture, find_pictures, read_picture
from glyphnas.data.records import Sample
from glyphnas.errors import InputError
from glyphnas.experiments.load import load
from glyphnas.experiments.outcome import Outcome
from glyphnas.experiments.settings.predict import PredictSettings
from glyphnas.files import write_results
from glyphnas.inference.cutouts import upright_crop
from glyphnas.inference.pipelining import overlapped
from glyphnas.progress import Progress

DRAWN, CROPS = "drawn", "crops"


@dataclass(frozen=True)
class PredictOutcome(Outcome):
    images: int
    boxes: int
    seconds: float
    out: Path


def run(settings: PredictSettings, progress: Progress) -> PredictOutcome:
    out, format = settings.out, format_named(settings.format)
    pictures = _without_own_output(settings)
    detector = load(settings.model, settings.device, settings.exit, settings.tiles)
    began, faults = time.monotonic(), []
    samples: list[Sample] = []

    def detect(picture: tuple[str, Path]) -> tuple[Sample, dict[Path, bytes]] | InputError:
        try:
            pixels = read_picture(picture[1])
        except InputError as error:
            return error
        sample = Sample(name=picture[0], words=tuple(detector(pixels)), picture=picture[1])
        views = _views(sample, pixels, settings)
        return sample, {file: encode_picture(view, file.suffix) for file, view in views}

    for done, found in enumerate(overlapped(detect, pictures), 1):
        if isinstance(found, InputError):
            faults.append(str(found))
        else:
            samples.append(found[0])
            write_results(found[1], settings.overwrite)
        progress.update("Detecting", done / len(pictures), f"{done} of {len(pictures)}")
    if samples:
        labels = render_labels(format, out, {"": samples}, results=True)
        write_results({file: text.encode() for file, text in labels}, settings.overwrite)
    if faults:
        others = [f"The results for the other {len(samples)} are in {out}."] * bool(samples)
        raise InputError("\n".join(faults + others))
    boxes = sum(len(sample.words) for sample in samples)
    return PredictOutcome(len(samples), boxes, round(time.monotonic() - began, 3), out)


def _without_own_output(settings: PredictSettings) -> list[tuple[str, Path]]:
    """With `--out` inside a folder of pictures, a second run would find what the first drew."""
    given = [path.resolve() for path in settings.images]
    own = [(settings.out / name).resolve() for name in (DRAWN, CROPS)]
    own = [folder for folder in own if not any(path.is_relative_to(folder) for path in given)]
    found = find_pictures(settings.images)
    return [
        (name, path) for name, path in found if not any(map(path.resolve().is_relative_to, own))
    ]


def _views(
    sample: Sample, pixels: Pixels, settings: PredictSettings
) -> Iterator[tuple[Path, Pixels]]:
    if settings.draw:
        yield settings.out / DRAWN / f"{sample.name}.jpg", draw_words(pixels, sample.words)
    if settings.crops:
        for number, word in enumerate(sample.words, 1):
            yield settings.out / CROPS / sample.name / f"{number}.png", upright_crop(pixels, word)
