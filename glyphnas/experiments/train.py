"""`glyphnas train`."""

import math
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from glyphnas.data.sizing import fit_sizing
from glyphnas.detectors.backbone import BackboneChoice
from glyphnas.experiments.folders import check_folder, check_same, locked
from glyphnas.experiments.learning import open_training_data, recipe_for
from glyphnas.experiments.settings.train import TrainSettings
from glyphnas.files import read_document, stamp, write_json
from glyphnas.progress import Progress
from glyphnas.search_space.documents import load_architecture
from glyphnas.search_space.graph import architecture_id
from glyphnas.training.full import FullTraining
from glyphnas.training.hardware import find_hardware
from glyphnas.training.loop import Budget
from glyphnas.training.model import CARD, Blueprint, read_card

RUN = "training.json"
VERSION = 1


@dataclass(frozen=True)
class TrainOutcome:
    """`validation` holds `precision`, `recall` and `f` at the threshold, and its `images`."""

    model: Path
    architecture: str
    steps: int
    seconds: float
    threshold: float
    validation: dict[str, float]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"model": str(self.model)}


def run(settings: TrainSettings, progress: Progress) -> TrainOutcome:
    began, out, seconds = time.monotonic(), settings.out, settings.seconds
    architecture, recipe = load_architecture(settings.arch), recipe_for(settings)
    hardware = find_hardware(settings.device)
    check_folder(out, RUN, "model")
    data = open_training_data(settings.data, settings, progress)
    identity = {
        "data": data.digest,
        "architecture": architecture_id(architecture),
        "backbone": recipe.backbone,
        "seconds": None if settings.steps else seconds,
        "steps": settings.steps,
        "seed": settings.seed,
    }
    backbone = BackboneChoice(recipe.backbone, recipe.deepest)
    sizing = fit_sizing(data.train, recipe.word_height)
    blueprint = Blueprint(architecture, backbone, recipe.frozen, sizing)
    training = FullTraining(blueprint, recipe, settings.seed, hardware)
    with locked(out):
        if (out / RUN).exists():
            check_same(out, "model", read_document(out / RUN, "training", VERSION), identity)
        else:
            write_json(out / RUN, stamp("training", VERSION) | identity)
        if (out / CARD).exists():
            progress.note(f"{out} is trained already.")
        else:
            left = max(seconds - (time.monotonic() - began), seconds / 2)
            budget = Budget(settings.steps or math.inf, left)
            training.run(data.train, data.validation, budget, out, progress)
    card = read_card(out)
    summary = card["training"]
    return TrainOutcome(
        out,
        architecture_id(architecture),
        summary["steps"],
        summary["seconds"],
        card["threshold"],
        summary["validation"],
    )
