"""Full training's crops a second against the plain way, taking turns in one run.

    python benchmarks/training_speed.py DATA

The plain way trains the same detector on the same kind of crops in fp32, with no layer frozen,
from torch's default data loader, which decodes a picture for each crop.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from racing import race
from torch.utils.data import DataLoader

from glyphnas.data.crops import CropStream
from glyphnas.data.dataset import open_dataset
from glyphnas.detectors.backbone import weights_file
from glyphnas.search_space.documents import load_architecture
from glyphnas.training.blueprint import fit_blueprint
from glyphnas.training.course import Course
from glyphnas.training.full import FullTraining
from glyphnas.training.hardware import Hardware, find_hardware
from glyphnas.training.loop import Batch, Budget, Learner, Step
from glyphnas.training.recipe import load_recipe
from glyphnas.training.schedule import Schedule
from glyphnas.training.team import Team

STEPS = 10  # a turn
SETTLING = 100  # steps, in which our window of decoded pictures fills


def ours(course: Course) -> Iterator[Step]:
    return FullTraining(course, find_hardware("cpu"), Team()).steps(course.budget, Step())


def plain(course: Course) -> Iterator[Step]:
    recipe, family = course.blueprint.recipe, course.blueprint.family
    learning = replace(recipe, backbone=replace(recipe.backbone, frozen=0))
    network = replace(course.blueprint, recipe=learning).build(course.backbone_weights)

    def collate(samples: list) -> Batch:
        streams = (CropStream([s], course.blueprint.sizing, recipe.crops, 0) for s in samples)
        crops = [stream.take(0, 1)[0] for stream in streams]
        return Batch(torch.from_numpy(np.stack([c.pixels for c in crops])), family.targets(crops))

    loader = iter(DataLoader(course.train, recipe.batch, shuffle=True, collate_fn=collate))
    fp32 = Hardware(torch.device("cpu"), torch.float32)
    learner = Learner(network, family.loss, Schedule(), fp32)
    return learner.fit(lambda _: next(loader), course.budget)


def turns(steps: Iterator[Step], settling: int) -> Callable[[int], object]:
    deque(islice(steps, settling), maxlen=0)
    return lambda _: deque(islice(steps, STEPS), maxlen=0)


if __name__ == "__main__":
    data = open_dataset(Path(sys.argv[1]))
    blueprint = fit_blueprint(load_recipe("neast"), load_architecture("nas-fpn"), data.train)
    weights = weights_file(blueprint.recipe.backbone)
    given = Course(blueprint, data.train, data.validation, Budget(10_000), 0, weights)
    name = f"{STEPS * blueprint.recipe.batch} crops"
    race(name, turns(ours(given), SETTLING), turns(plain(given), 2))
