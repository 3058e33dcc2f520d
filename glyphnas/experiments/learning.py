"""From a command's settings to the pictures that it learns from."""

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
    for name, samples in (("training", data.train), ("validation", data.validation)):
        if all(word.ignored for sample in samples for word in sample.words):
            raise InputError(
                f"{path}: its {len(samples)} {name} pictures hold no labelled text; "
                "`glyphnas data check` counts what each split has"
            )
    for sample in data.train + data.validation:
        _ = sample.size  # a file that is no picture is named now, not minutes into the run
    left_out = f", {len(dataset.unlabelled)} without labels left out" if dataset.unlabelled else ""
    progress.note(
        f"{path}: {len(data.train)} training and {len(data.validation)} validation pictures"
        f"{left_out}."
    )
    return data


def recipe_for(settings: LearningSettings) -> Recipe:
    return replace(Recipe(), backbone=settings.backbone or Recipe.backbone)
