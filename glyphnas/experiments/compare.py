"""`glyphnas compare`."""

import re
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

from glyphnas.data.dataset import open_dataset
from glyphnas.data.identity import samples_digest
from glyphnas.data.records import Sample
from glyphnas.evaluation.scores import Lead, difference_error
from glyphnas.experiments import evaluate
from glyphnas.experiments.findings.comparison import write_comparison
from glyphnas.experiments.folders import check_folder, locked
from glyphnas.experiments.learning import open_training_data
from glyphnas.experiments.load import load
from glyphnas.experiments.models import train_models
from glyphnas.experiments.settings.compare import CompareSettings
from glyphnas.experiments.settings.evaluate import EvaluateSettings
from glyphnas.experiments.study import Study, load_study
from glyphnas.experiments.workforce import own_hardware
from glyphnas.files import file_digest, read_document, stamp, write_json
from glyphnas.inference.model_folder import WEIGHTS
from glyphnas.progress import Progress
from glyphnas.training.model import read_card
from glyphnas.training.timings import network_cost

MODELS, SCORES, VERSION = "models", "scores.json", 1
TIMED_PICTURES = 20
Z = 1.96


@dataclass(frozen=True)
class CompareOutcome:
    """`models` holds each one's figures by name, and `leads` each claim's lead."""

    study: Study
    split: str
    models: dict[str, dict[str, Any]]
    leads: dict[tuple[str, str], Lead]
    out: Path

    def to_json(self) -> dict[str, Any]:
        return {
            "models": [{"name": name} | figures for name, figures in self.models.items()],
            "claims": [
                {"better": better, "worse": worse, "within_noise": not lead.is_real} | asdict(lead)
                for (better, worse), lead in self.leads.items()
            ],
            "split": self.split,
        }


def run(settings: CompareSettings, progress: Progress) -> CompareOutcome:
    out, study = settings.out, load_study(settings)
    own_hardware(settings)
    check_folder(out, f"{MODELS}/.compare", "comparison")
    data = open_training_data(settings.data, settings, progress)
    test = open_dataset(settings.data, format=settings.format, classes=settings.classes).test
    split, scored = ("test", test) if test else ("validation", data.validation)
    # Two entries of one design are one model: the study's own pyramid may be the published one.
    names = {design: name for name, design in reversed(study.designs.items())}
    folders = {
        design: out / MODELS / f"{list(study.designs).index(name) + 1}-{_plain(name)}"
        for design, name in reversed(names.items())
    }
    with locked(out):
        write_json(out / MODELS / ".compare", {})
        train_models({folder: d for d, folder in folders.items()}, data, settings, progress)
        models = {
            name: _figures(folders[design], split, scored, settings, progress)
            for name, design in study.designs.items()
        }
        counts = {name: figures.pop("counts") for name, figures in models.items()}
        leads = {
            (a, b): Lead(
                models[a]["f"] - models[b]["f"], Z * difference_error(counts[a], counts[b])
            )
            for a, b in study.claims
        }
        outcome = CompareOutcome(study, split, models, leads, out)
        write_comparison(outcome)
    return outcome


def _plain(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower(), flags=re.ASCII).strip("-")[:40]


def _figures(
    folder: Path,
    split: str,
    scored: Sequence[Sample],
    settings: CompareSettings,
    progress: Progress,
) -> dict[str, Any]:
    """Kept in the model's folder, for as long as the weights and the pictures are the same."""
    basis = [file_digest(folder / WEIGHTS), samples_digest(scored)]
    kept = read_document(folder / SCORES, "scores", VERSION) if (folder / SCORES).exists() else {}
    if kept.get("basis") == basis:
        return dict(kept["figures"])
    device, card = str(own_hardware(settings).device), read_card(folder)
    asked = EvaluateSettings(settings.data, folder, split=split, device=device)
    outcome = evaluate.run(
        replace(asked, format=settings.format, classes=settings.classes), progress
    )
    keys = "precision", "recall", "f", "f_interval", "ap"
    figures = {key: outcome.to_json()[key] for key in keys} | asdict(network_cost(card.blueprint))
    scores = [picture.verdict.score for picture in outcome.pictures]
    figures |= {
        "steps": card.training["steps"],
        "training_seconds": card.training["seconds"],
        "milliseconds": _milliseconds(folder, device, scored),
        "counts": [(s.matched, s.detections, s.truths) for s in scores],
    }
    write_json(folder / SCORES, stamp("scores", VERSION) | {"basis": basis, "figures": figures})
    return figures


def _milliseconds(folder: Path, device: str, samples: Sequence[Sample]) -> float:
    """From the file to the boxes."""
    detector, times = load(folder, device), []
    for sample in samples[:TIMED_PICTURES]:
        began = time.perf_counter()
        detector(sample.pixels())
        times.append(time.perf_counter() - began)
    return round(1000 * median(times), 1)
