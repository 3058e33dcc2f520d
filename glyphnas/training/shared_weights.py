"""The weights that every child starts from."""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn

from glyphnas.detectors.east.family import East
from glyphnas.detectors.necks.pyramid import CellConvolution, MergingCells
from glyphnas.search_space.architecture import Convolution
from glyphnas.search_space.graph import canonical_graph, slot_name
from glyphnas.search_space.space import Space
from glyphnas.training.feature_cache import FeatureCache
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
    """Train a 3×3 convolution for each slot, with a new random pyramid each step.

    Returns the number of steps that the budget allowed.
    """
    torch.manual_seed(seed)
    random, frame = Random(seed), space.frame
    slots = [
        (slot_name(output, rank, level), Convolution.SQUARE)
        for output, cells in ((False, space.intermediate[1]), (True, frame.levels))
        for rank, level in product(range(cells), range(frame.levels))
    ]
    repeats = [MergingCells(frame.width, (), slots) for _ in range(frame.repeats)]
    family = East(space.build(space.sample(random)))
    network = family.build(cache.channels)
    network.neck.repeats = nn.ModuleList(repeats)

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


def inherit(child: nn.Module, shared: dict[str, Tensor]) -> None:
    """Every kind of convolution starts from its slot's 3×3, so that none is less trained."""
    state = {name: shared.get(name) for name in child.state_dict()}
    for prefix, module in child.named_modules():
        if isinstance(module, CellConvolution):
            weights = module.imitating(shared[f"{prefix}.conv.weight"])
            state |= {f"{prefix}.{name}": weight for name, weight in weights.items()}
    child.load_state_dict(state)
