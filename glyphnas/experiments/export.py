"""`glyphnas export`."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from glyphnas.data.identity import fairly_ordered
from glyphnas.data.records import Sample
from glyphnas.errors import InputError
from glyphnas.evaluation.icdar2015 import score
from glyphnas.experiments.learning import open_training_data
from glyphnas.experiments.outcome import Outcome
from glyphnas.experiments.settings.export import ExportSettings
from glyphnas.experiments.settings.learning import LearningSettings
from glyphnas.files import write_results
from glyphnas.inference.onnx_file import load_onnx
from glyphnas.progress import Progress
from glyphnas.training.exporting import export_model
from glyphnas.training.full import MAX_VALIDATION

CALIBRATING = 16  # pictures
SAME_F = 0.005
FASTER = 1.1


@dataclass(frozen=True)
class ExportOutcome(Outcome):
    """`trials` has the validation `f` and the `milliseconds` of each precision that was tried."""

    out: Path
    precision: str
    trials: dict[str, dict[str, float]]


def run(settings: ExportSettings, progress: Progress) -> ExportOutcome:
    out, precision, trials = settings.out, "fp32", {}
    if out.suffix.lower() != ".onnx" or out.is_dir():
        raise InputError(f"{out}: --out needs a file name that ends in .onnx")
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, f"{name}.onnx") for name in ("fp32", "int8")}
        export_model(settings.model, files["fp32"], settings.exit)
        if settings.int8:
            from glyphnas.inference.quantising import quantise

            data = open_training_data(settings.int8, LearningSettings(), progress)
            pictures = (sample.pixels() for sample in fairly_ordered(data.train)[:CALIBRATING])
            quantise(files["fp32"], files["int8"], pictures)
            trials = _race(files, fairly_ordered(data.validation)[:MAX_VALIDATION], progress)
            plain, small = trials.values()
            quick = FASTER * small["milliseconds"] < plain["milliseconds"]
            precision = "int8" if quick and small["f"] >= plain["f"] - SAME_F else "fp32"
        write_results({out: files[precision].read_bytes()}, settings.overwrite)
    return ExportOutcome(out, precision, trials)


def _race(
    files: dict[str, Path], samples: Sequence[Sample], progress: Progress
) -> dict[str, dict[str, float]]:
    detectors = {name: load_onnx(file)[0] for name, file in files.items()}
    runs: dict[str, list[tuple[Any, float]]] = {name: [] for name in files}
    for done, sample in enumerate(samples, 1):
        pixels = sample.pixels()
        for name, detector in detectors.items():
            began = time.perf_counter()
            runs[name].append((detector(pixels), time.perf_counter() - began))
        progress.update("Trying 8 bits", done / len(samples))
    truths = [sample.words for sample in samples]
    return {
        name: {
            "f": score(truths, [words for words, _ in each]).f,
            "milliseconds": round(1000 * median(seconds for _, seconds in each), 1),
        }
        for name, each in runs.items()
    }
