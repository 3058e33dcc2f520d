"""`glyphnas train`."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from glyphnas.experiments.designs import Design, reframed
from glyphnas.experiments.folders import check_folder
from glyphnas.experiments.learning import open_training_data, with_backbone
from glyphnas.experiments.models import RUN, train_models
from glyphnas.experiments.outcome import Outcome
from glyphnas.experiments.pyramids import find_pyramid
from glyphnas.experiments.settings.train import TrainSettings
from glyphnas.experiments.workforce import own_hardware
from glyphnas.progress import Progress
from glyphnas.search_space.documents import PUBLISHED
from glyphnas.training.model import read_card
from glyphnas.training.recipe import load_recipe


@dataclass(frozen=True)
class TrainOutcome(Outcome):
    """`validation` holds `precision`, `recall` and `f` at the threshold, and its `images`."""

    model: Path
    steps: int
    seconds: float
    threshold: float
    validation: dict[str, float]


def run(settings: TrainSettings, progress: Progress) -> TrainOutcome:
    began, out, design = time.monotonic(), settings.out, _design(settings)
    if not settings.address and (settings.workers or 1) == 1:
        settings = replace(settings, workers=0)
    own_hardware(settings)
    check_folder(out, RUN, "model")
    data = open_training_data(settings.data, settings, progress)
    train_models({out: design}, data, settings, progress, began)
    card = read_card(out)
    done = card.training
    return TrainOutcome(
        out, done["steps"], done["seconds"], card.thresholds[-1], done["validation"]
    )


def _design(settings: TrainSettings) -> Design:
    if settings.start_from:
        return Design.continuing(settings.start_from)
    recipe = load_recipe(settings.model or "neast", settings.recipe or "default")
    pyramid, search = find_pyramid(settings.arch or PUBLISHED)
    if not settings.arch:
        pyramid = replace(pyramid, frame=reframed(pyramid.frame, recipe))
    return Design.of(with_backbone(recipe, settings), pyramid, search)
