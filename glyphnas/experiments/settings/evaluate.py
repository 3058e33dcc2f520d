"""The settings of `evaluate`."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path


@dataclass(frozen=True)
class EvaluateSettings:
    """Score a model, or anyone's results, by a benchmark's official protocol.

    Args:
        truth: A data set, or a bare folder or zip of labels.
        results: A model's folder or ONNX file, or a folder, zip or file of results.
        split: train, validation, test or all. By default the test split, else the set's own
            validation split, or the pictures that the model was validated on, else all.
        protocol: icdar2015, deteval or msra-td500. By default the one of the truths' format.
        format: The truths' format, where more than one fits.
        results_format: The results' format, where more than one fits.
        classes: The classes that are text. By default all are.
        threshold: Keep detections with at least this score. By default a model's own threshold,
            and all the detections of a results folder.
        out: A folder for a report: the precision-recall curve, and the worst pictures.
        worst: How many pictures the report draws.
        submission: A zip to write, of the detections as the official site takes them.
        device: Where a model runs: auto, cpu or cuda.
    """

    truth: Path
    results: Path
    _: KW_ONLY
    split: str | None = None
    protocol: str | None = None
    format: str | None = None
    results_format: str | None = None
    classes: tuple[str, ...] = ()
    threshold: float | None = None
    out: Path | None = None
    worst: int = 12
    submission: Path | None = None
    device: str = "auto"
