"""The weights that every child starts from."""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from random import Random

import torch

from glyphnas.detectors.east.family import East
from glyphnas.detectors.necks.pyramid import MergingCells
from glyphnas.search_space.graph import canonical_graph
from glyphnas.search_space.space import Space
from glyphnas.training.features import FeatureCache
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Batch, Budget, Learner, Step
from glyphnas.training.schedule import Schedule
from glyphnas.training.tensors import save_tensors

KIND = "shared-weights"
SCHEDULE = Schedule(rate=1e-2, weight_decay=0.01)


def train_shared_weights(
    space: Space,
    cache: FeatureCache,
    budget: Budget,
    seed: int,
    hardware: Hardware,
    path: Path,
    report: Callable[[float], None],
) -> int:
    """Train a convolution for each (cell position, level), with a new random pyramid each step.

    Returns the number of steps that the budget allowed.
    """
    torch.manual_seed(seed)
    random, frame = Random(seed), space.frame
    slots = list(product(range(space.intermediate + frame.levels), range(frame.levels)))
    repeats = [MergingCells(frame.width, (), slots) for _ in range(frame.repeats)]
    family = East(space.build(space.sample(random)))
    network = family.build(cache.channels)
    network.neck.repeats = torch.nn.ModuleList(repeats)

    def rewired_batch(step: int) -> Batch:
        graph = canonical_graph(space.build(space.sample(random)))
        for cells in repeats:
            cells.graph = graph
        return cache.batch(seed, step)

    learner, step = Learner(hardware.place(network), family.loss, SCHEDULE, hardware), Step()
    for step in learner.fit(rewired_batch, budget):
        report(budget.spent(step))
    save_tensors(path, KIND, network.state_dict())
    return step.steps
