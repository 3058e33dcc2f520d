"""`glyphnas train`."""

import math
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from glyphnas.detectors.backbone import backbone_identity
from glyphnas.errors import InputError
from glyphnas.experiments.folders import check_folder, check_same, locked
from glyphnas.experiments.learning import open_training_data, with_backbone
from glyphnas.experiments.model_views import CURVES, write_views
from glyphnas.experiments.settings.durations import parse_duration
from glyphnas.experiments.settings.train import TrainSettings
from glyphnas.files import file_digest, read_document, stamp, write_json
from glyphnas.inference.yolo import Anchors
from glyphnas.progress import Progress
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.documents import PUBLISHED, load_architecture
from glyphnas.search_space.graph import architecture_id
from glyphnas.training.blueprint import fit_blueprint
from glyphnas.training.full import CHECKPOINT, FullTraining
from glyphnas.training.hardware import find_hardware
from glyphnas.training.loop import Budget
from glyphnas.training.model import CARD, WEIGHTS, load_detector, load_network, read_card
from glyphnas.training.recipe import Recipe, load_recipe

RUN = "training.json"
VERSION = 1
DEFAULT_TIME = "15m"
CLOSING_SECONDS = 8  # kept back from --time for starting Python, the pictures and MLflow


@dataclass(frozen=True)
class TrainOutcome:
    """`validation` holds `precision`, `recall` and `f` at the threshold, and its `images`."""

    model: Path
    steps: int
    seconds: float
    threshold: float
    validation: dict[str, float]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"model": str(self.model)}


def run(settings: TrainSettings, progress: Progress) -> TrainOutcome:
    began, out, start = time.monotonic(), settings.out, settings.start_from
    recipe, layout = _design(settings)
    steps = settings.steps or (None if settings.time else recipe.steps or None)
    seconds = math.inf if steps else parse_duration(settings.time or DEFAULT_TIME)
    hardware = find_hardware(settings.device)
    check_folder(out, RUN, "model")
    data = open_training_data(settings.data, settings, progress)
    identity = {
        "data": data.digest,
        "recipe": asdict(recipe) | {"backbone": None},
        "backbone": file_digest(start / WEIGHTS) if start else backbone_identity(recipe.backbone),
        "architecture": architecture_id(layout) if isinstance(layout, Architecture) else None,
        "seconds": None if steps else seconds,
        "steps": steps,
        "seed": settings.seed,
    }
    blueprint = fit_blueprint(recipe, layout, data.train)
    torch.manual_seed(settings.seed)
    network = load_network(start, blueprint) if start else blueprint.build(pretrained=True)
    with locked(out):
        if (out / CARD).exists() or (out / CHECKPOINT).exists():
            check_same(out, "model", read_document(out / RUN, "training", VERSION), identity)
        write_json(out / RUN, stamp("training", VERSION) | identity)
        if (out / CARD).exists():
            progress.note(f"{out} is trained already.")
        else:
            left = max(seconds - (time.monotonic() - began) - CLOSING_SECONDS, seconds / 2)
            training = FullTraining(blueprint, network, settings.seed, hardware)
            training.run(
                data.train, data.validation, Budget(steps or math.inf, left), out, progress
            )
        card = read_card(out)
        if not (out / CURVES).exists():
            write_views(out, card, load_detector(out, hardware), data.validation, progress)
    done = card.training
    return TrainOutcome(
        out, done["steps"], done["seconds"], card.thresholds[-1], done["validation"]
    )


def _design(settings: TrainSettings) -> tuple[Recipe, Architecture | Anchors | None]:
    """The recipe and the pyramid. R-YOLO has anchors instead, which wait for the labels."""
    if settings.start_from:
        saved = read_card(settings.start_from).blueprint
        crops = replace(saved.recipe.crops, width=0, height=0)
        return replace(saved.recipe, crops=crops, batch=0, steps=0), saved.layout
    recipe = load_recipe(settings.model or "neast", settings.recipe or "default")
    recipe = with_backbone(recipe, settings)
    if recipe.model == "r-yolo":
        return recipe, None
    architecture = load_architecture(settings.arch or PUBLISHED)
    if settings.arch:
        return recipe, architecture
    changes = {
        name: getattr(recipe, name) for name in ("width", "repeats") if getattr(recipe, name)
    }
    try:
        return recipe, replace(architecture, frame=replace(architecture.frame, **changes))
    except ValueError as error:
        raise InputError(f"{settings.recipe}: {error}") from None
