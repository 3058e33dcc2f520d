"""Training designs into model folders: what `train`, `compare` and `audit` share."""

import math
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from glyphnas.detectors.backbone import backbone_identity, weights_file
from glyphnas.errors import GlyphnasError
from glyphnas.experiments.designs import Design
from glyphnas.experiments.folders import check_folder, check_same, locked
from glyphnas.experiments.learning import TrainingData
from glyphnas.experiments.load import load
from glyphnas.experiments.model_views import CURVES, write_views
from glyphnas.experiments.settings.budget import BudgetSettings
from glyphnas.experiments.settings.durations import parse_duration
from glyphnas.experiments.workforce import joined, own_hardware, take_courses
from glyphnas.files import file_digest, read_document, stamp, write_json
from glyphnas.inference.model_folder import CARD, EXPORTED
from glyphnas.progress import Progress
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.graph import architecture_id
from glyphnas.training.blueprint import fit_blueprint
from glyphnas.training.course import Course
from glyphnas.training.exporting import export_model, torch_is_faster
from glyphnas.training.full import CHECKPOINT
from glyphnas.training.loop import Budget
from glyphnas.training.model import read_card
from glyphnas.training.overrides import overridden
from glyphnas.training.recipe import Recipe

RUN = "training.json"
VERSION = 1
DEFAULT_TIME = "15m"
CLOSING_SECONDS = 20  # kept back from --time for starting Python, the pictures and MLflow


def train_models(
    designs: Mapping[Path, Design],
    data: TrainingData,
    settings: BudgetSettings,
    progress: Progress,
    began: float | None = None,
    seeds: Mapping[Path, int] | None = None,
    views: bool = True,
) -> None:
    """Finished folders are kept, and unfinished ones resumed.

    With `began`, there is one model: its time counts from then, and all workers train it together.
    """
    courses = {
        folder: _course(design, data, settings, (seeds or {}).get(folder, settings.seed))
        for folder, design in designs.items()
    }
    with ExitStack() as stack:
        for folder, course in courses.items():
            check_folder(folder, RUN, "model")
            course.first_network()  # bad weights fail before the folder is taken
        for folder, course in courses.items():
            stack.enter_context(locked(folder))
            _claim(folder, _identity(designs[folder], course, data))
        if due := {f: course for f, course in courses.items() if not (f / CARD).exists()}:
            with joined(settings):
                due = {
                    f: _shortened(course, began) if began else course for f, course in due.items()
                }
                take_courses(due, settings, bool(began), progress)
        else:
            progress.note(f"{', '.join(map(str, courses))}: trained already.")
        for folder in courses if views else ():
            if not (folder / CURVES).exists():
                if not torch_is_faster(hardware := own_hardware(settings)):
                    _export(folder, progress)
                detector = load(folder, str(hardware.device))
                card, search = read_card(folder), designs[folder].found_by
                write_views(folder, card, detector, data.validation, search, progress)


def _export(folder: Path, progress: Progress) -> None:
    try:
        export_model(folder, folder / EXPORTED)
    except GlyphnasError as error:
        progress.note(f"The model will run on torch, not ONNX Runtime: {error}")


def _course(design: Design, data: TrainingData, settings: BudgetSettings, seed: int) -> Course:
    steps = settings.steps or (None if settings.time else design.recipe.steps)
    budget = (
        Budget(steps) if steps else Budget(seconds=parse_duration(settings.time or DEFAULT_TIME))
    )
    blueprint = fit_blueprint(design.recipe, design.layout, data.train)
    weights = None if design.start else weights_file(design.recipe.backbone)
    return Course(blueprint, data.train, data.validation, budget, seed, weights, design.start)


def _shortened(course: Course, began: float) -> Course:
    whole = course.budget.seconds
    left = max(whole - (time.monotonic() - began) - CLOSING_SECONDS, whole / 2)
    return replace(course, budget=replace(course.budget, seconds=left))


def _identity(design: Design, course: Course, data: TrainingData) -> dict[str, Any]:
    recipe, layout, start = design.recipe, design.layout, design.start
    budget = {name: None if v == math.inf else v for name, v in asdict(course.budget).items()}
    return budget | {
        "data": data.digest,
        "recipe": _beside_backbone(recipe),
        "backbone": file_digest(start) if start else backbone_identity(recipe.backbone),
        "architecture": architecture_id(layout) if isinstance(layout, Architecture) else None,
        "seed": course.seed,
    }


def _beside_backbone(recipe: Recipe) -> dict[str, Any]:
    return asdict(recipe) | {"backbone": None}


def _claim(folder: Path, identity: dict[str, Any]) -> None:
    """A run that has saved nothing yet makes way for another."""
    if (folder / CARD).exists() or (folder / CHECKPOINT).exists():
        before = read_document(folder / RUN, "training", VERSION)
        # A key that recipes have gained since has its default.
        recipe = overridden(Recipe(), before.get("recipe", {}) | {"backbone": {}}, folder / RUN)
        check_same(folder, "model", before | {"recipe": _beside_backbone(recipe)}, identity)
    write_json(folder / RUN, stamp("training", VERSION) | identity)
