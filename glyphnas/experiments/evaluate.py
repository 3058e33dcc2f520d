"""`evaluate`: a model or a folder of results, scored against truths."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glyphnas.data.dataset import Dataset, open_dataset, require_pictures
from glyphnas.data.faults import Faults
from glyphnas.data.records import Sample, Word
from glyphnas.data.results import read_results
from glyphnas.data.splits import SPLIT_NAMES
from glyphnas.errors import InputError
from glyphnas.evaluation.curve import Curve
from glyphnas.evaluation.protocols import choose_protocol
from glyphnas.evaluation.scores import Score, Verdict, confidence, f_interval, total
from glyphnas.evaluation.submission import check_submission_path, write_submission
from glyphnas.experiments.findings.folder import check_report_folder
from glyphnas.experiments.settings.evaluate import EvaluateSettings
from glyphnas.inference.model_folder import CARD
from glyphnas.progress import Progress

if TYPE_CHECKING:
    from glyphnas.inference.detector import Detector

ALL = "all"


@dataclass(frozen=True, eq=False)
class Judged:
    """One picture: its truths, the detections that passed the threshold, and the verdict."""

    truth: Sample
    detections: tuple[Word, ...]
    verdict: Verdict

    @property
    def mistakes(self) -> int:
        return len(self.verdict.missed) + len(self.verdict.false)


@dataclass(frozen=True, eq=False)
class EvaluateOutcome:
    protocol: str
    split: str
    score: Score
    f_interval: tuple[float, float]
    pictures: tuple[Judged, ...]
    worst: tuple[Judged, ...]
    unanswered: int  # pictures without a result file, which count as having no detections
    threshold: float | None
    curve: Curve | None  # None where detections have no scores
    report: Path | None
    submission: Path | None

    def to_json(self) -> dict[str, Any]:
        return {
            "precision": self.score.precision,
            "recall": self.score.recall,
            "f": self.score.f,
            "f_interval": list(self.f_interval),
            "ap": self.curve.average_precision if self.curve else None,
            "matched": round(self.score.matched, 6),
            "detections": self.score.detections,
            "truths": self.score.truths,
            "images": len(self.pictures),
            "images_without_results": self.unanswered,
            "protocol": self.protocol,
            "split": self.split,
            "threshold": self.threshold,
            "worst": [
                {
                    "name": p.truth.name,
                    "missed": len(p.verdict.missed),
                    "false": len(p.verdict.false),
                }
                for p in self.worst
            ],
            "report": self.report and str(self.report),
            "submission": self.submission and str(self.submission),
        }


def run(settings: EvaluateSettings, progress: Progress) -> EvaluateOutcome:
    _check(settings)
    dataset = open_dataset(
        settings.truth,
        format=settings.format,
        classes=settings.classes,
        need_pictures=False,
        test_suffices=settings.split in (None, "test"),
    )
    protocol = choose_protocol(settings.protocol, dataset.format)
    detector = _detector(settings)
    split, truths = _choose_split(dataset, settings.split, detector.learned if detector else ())
    threshold = settings.threshold
    answers: Sequence[Sequence[Word] | None]
    if detector:
        require_pictures(settings.truth, truths, Faults())
        answers = _detect(detector, truths, progress)
        threshold = detector.threshold if threshold is None else threshold
    else:
        answers = read_results(settings.results, dataset, truths, split, settings.results_format)

    candidates = [answer or () for answer in answers]
    have_scores = detector or any(word.score is not None for found in candidates for word in found)
    if threshold is not None and not have_scores:
        raise InputError(f"{settings.results}: its detections have no scores for --threshold")
    pictures = []
    for truth, found in zip(truths, candidates, strict=True):
        kept = tuple(word for word in found if threshold is None or confidence(word) >= threshold)
        pictures.append(Judged(truth, kept, protocol.judge(truth.words, kept)))
    verdicts = [picture.verdict for picture in pictures]
    ranked = sorted((p for p in pictures if p.mistakes), key=lambda picture: -picture.mistakes)
    outcome = EvaluateOutcome(
        protocol=protocol.name,
        split=split,
        score=total(verdicts),
        f_interval=f_interval(verdicts),
        pictures=tuple(pictures),
        worst=tuple(ranked[: settings.worst]),
        unanswered=sum(answer is None for answer in answers),
        threshold=threshold,
        curve=protocol.curve([t.words for t in truths], candidates) if have_scores else None,
        report=settings.out and settings.out / "report.html",
        submission=settings.submission,
    )
    if settings.submission:
        detected = [replace(picture.truth, words=picture.detections) for picture in pictures]
        write_submission(settings.submission, protocol.submission_format, detected)
    if settings.out:
        from glyphnas.experiments.findings.scoring import write_scoring_report  # slow to import

        write_scoring_report(settings.out, outcome, f"{settings.results} on {settings.truth}")
    return outcome


def _check(settings: EvaluateSettings) -> None:
    """Refuses before any work what could only fail after it."""
    if settings.worst < 0:
        raise InputError(f"--worst is {settings.worst}; expected 0 or more")
    if settings.threshold is not None and not math.isfinite(settings.threshold):
        raise InputError(f"--threshold is {settings.threshold}; expected a score")
    if settings.split and settings.split.lower() not in (ALL, *SPLIT_NAMES):
        raise InputError(
            f"there is no split {settings.split!r}; choose train, validation, test or all"
        )
    if settings.out:
        check_report_folder(settings.out, "evaluation", [settings.truth, settings.results])
    if settings.submission:
        if settings.submission.resolve() == settings.results.resolve():
            raise InputError(f"{settings.submission}: holds the results; give another name")
        check_submission_path(settings.submission)


def _usual_split(dataset: Dataset, learned: Sequence[str]) -> str:
    """A model is not scored on the pictures that it `learned` from, unless that is asked for."""
    if own := [name for name in ("test", "validation") if name in dataset.splits]:
        return own[0]
    known = learned and any(s.picture and s.digest in learned for s in dataset.samples)
    return "validation" if known and dataset.validation else ALL


def _choose_split(
    dataset: Dataset, wanted: str | None, learned: Sequence[str]
) -> tuple[str, tuple[Sample, ...]]:
    split = wanted and SPLIT_NAMES.get(wanted.lower(), ALL)
    if not split or (split == "test" and dataset.splits.keys() == {""}):  # as bare labels are
        split = _usual_split(dataset, learned)
    if split == ALL:
        return ALL, dataset.samples
    samples: tuple[Sample, ...] = getattr(dataset, split)
    if not samples:
        own = ", ".join(name or "none" for name in dataset.splits)
        raise InputError(f"{dataset.path}: has no {split} split; its own splits: {own}")
    return split, samples


def _detector(settings: EvaluateSettings) -> Detector | None:
    """None for results that are files of boxes."""
    if not (settings.results / CARD).is_file() and settings.results.suffix != ".onnx":
        return None
    from glyphnas.experiments.load import load  # slow to import

    return load(settings.results, device=settings.device)


def _detect(detector: Detector, truths: Sequence[Sample], progress: Progress) -> list[list[Word]]:
    from glyphnas.inference.pipelining import overlapped  # slow to import

    candidates = []
    for done, found in enumerate(overlapped(lambda t: detector.candidates(t.pixels()), truths), 1):
        candidates.append(found)
        progress.update("Detecting", done / len(truths), f"{done} of {len(truths)} pictures")
    return candidates
