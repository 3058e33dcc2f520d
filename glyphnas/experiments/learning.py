"""From a command's settings to the pictures that it learns from."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from glyphnas.data.dataset import open_dataset
from glyphnas.data.identity import digest, samples_digest
from glyphnas.data.records import Sample
from glyphnas.errors import InputError
from glyphnas.experiments.settings.learning import LearningSettings
from glyphnas.progress import Progress
from glyphnas.training.recipe import Recipe


@dataclass(frozen=True)
class TrainingData:
    """The test split is not here: it only ever reports."""

    train: tuple[Sample, ...]
    validation: tuple[Sample, ...]

    @property
    def digest(self) -> str:
        return digest([samples_digest(self.train), samples_digest(self.validation)])


def open_training_data(path: Path, settings: LearningSettings, progress: Progress) -> TrainingData:
    dataset = open_dataset(path, format=settings.format, classes=settings.classes)
    data = TrainingData(dataset.train, dataset.validation)
    if dataset.test and not data.train:
        raise InputError(f"{path}: has only a test split, which is never learned from")
    for name, samples in (("training", data.train), ("validation", data.validation)):
        if all(word.ignored for sample in samples for word in sample.words):
            raise InputError(
                f"{path}: its {len(samples)} {name} pictures hold no labelled text; "
                "`glyphnas data check` counts what each split has"
            )
    _check_pictures(data.train + data.validation, progress)
    left_out = f", {len(dataset.unlabelled)} without labels left out" if dataset.unlabelled else ""
    progress.note(
        f"{path}: {len(data.train)} training and {len(data.validation)} validation pictures"
        f"{left_out}."
    )
    return data


def _check_pictures(samples: Sequence[Sample], progress: Progress) -> None:
    """A broken picture is named now: mending it mid-run would change the data under the run."""
    pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        for done, _ in enumerate(pool.map(lambda sample: sample.pixels().shape, samples), 1):
            progress.update("Checking pictures", done / len(samples))
    finally:
        pool.shutdown(cancel_futures=True)


def with_backbone(recipe: Recipe, settings: LearningSettings) -> Recipe:
    """Another model does not inherit the weights and the activation meant for the recipe's own."""
    choice = recipe.backbone
    if settings.backbone and settings.backbone != choice.name:
        choice = replace(choice, name=settings.backbone, weights="hub", activation="")
    weights = str(settings.backbone_weights or choice.weights)
    return replace(recipe, backbone=replace(choice, weights=weights))
