"""The one training loop: children, shared weights and full models all go through it."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from glyphnas.detectors.losses import east_loss
from glyphnas.errors import GlyphnasError
from glyphnas.training.hardware import Hardware

WARM_UP = 0.05


class DivergedError(GlyphnasError):
    """The loss stopped being a number."""


class Batch(NamedTuple):
    inputs: Any  # whatever the network takes, already on its device
    targets: Tensor


class Step(NamedTuple):
    """How far a run has come."""

    steps: int = 0
    seconds: float = 0
    loss: float = 0


@dataclass(frozen=True)
class Budget:
    """Training ends at whichever comes first, and the schedule is fitted to that."""

    steps: float = math.inf
    seconds: float = math.inf

    def spent(self, step: Step) -> float:
        return max(step.steps / self.steps, step.seconds / self.seconds)


def adamw(rates: Sequence[tuple[nn.Module, float]], weight_decay: float) -> torch.optim.AdamW:
    """Each module with its peak learning rate. Biases and norms are not decayed."""
    groups = [
        {
            "params": [p for p in module.parameters() if p.requires_grad and (p.ndim > 1) == decay],
            "peak": rate,
            "weight_decay": weight_decay * decay,
        }
        for module, rate in rates
        for decay in (True, False)
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def fit(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    batch_at: Callable[[int], Batch],
    budget: Budget,
    hardware: Hardware,
    step: Step = Step(),  # noqa: B008
) -> Iterator[Step]:
    """Train from `step` on, with warm-up and linear decay, and yield after every update."""
    network.train()
    began = time.monotonic() - step.seconds
    while (spent := budget.spent(step)) < 1:
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * min(0.1 + spent / WARM_UP, (1 - spent) / (1 - WARM_UP))
        batch = batch_at(step.steps)
        with hardware.autocast():
            maps = network(batch.inputs)
        loss = east_loss(maps, batch.targets)
        if not math.isfinite(value := loss.item()):
            raise DivergedError(f"the loss is {value} at step {step.steps + 1}")
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        step = Step(step.steps + 1, time.monotonic() - began, value)
        yield step
