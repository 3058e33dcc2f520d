"""The weights that every child starts from."""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from random import Random

import torch

from glyphnas.detectors.east import FeatureDetector
from glyphnas.detectors.pyramid import Pyramid
from glyphnas.search_space.graph import canonical_graph
from glyphnas.search_space.space import Space
from glyphnas.training.features import FeatureCache
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Batch, Budget, Step, adamw, fit
from glyphnas.training.tensors import save_tensors

KIND = "shared-weights"
RATE = 1e-2
WEIGHT_DECAY = 0.01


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
    slots = product(range(space.intermediate + frame.levels), range(frame.levels))
    pyramid = Pyramid(frame, cache.channels, (), slots)
    network = hardware.place(FeatureDetector(pyramid))

    def rewired_batch(step: int) -> Batch:
        pyramid.graph = canonical_graph(space.build(space.sample(random)))
        return cache.batch(seed, step)

    step = Step()
    for step in fit(
        network, adamw([(network, RATE)], WEIGHT_DECAY), rewired_batch, budget, hardware
    ):
        report(budget.spent(step))
    save_tensors(path, KIND, network.state_dict())
    return step.steps
