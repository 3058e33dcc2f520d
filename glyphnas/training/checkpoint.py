"""A training run's state, to resume from."""

from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor, nn

from glyphnas.training.loop import DivergedError, Step
from glyphnas.training.tensors import load_tensors, save_tensors

KIND = "checkpoint"
Curves = dict[str, list[tuple[int, float]]]  # each point is a step and a value


def save_checkpoint(
    path: Path, network: nn.Module, optimizer: torch.optim.Optimizer, step: Step, curves: Curves
) -> None:
    tensors = learning_state(network, optimizer)
    if not all(value.isfinite().all() for value in tensors.values()):
        raise DivergedError(f"the weights are no longer numbers at step {step.steps}")
    save_tensors(path, KIND, tensors, step=step._asdict(), curves=curves)


def load_checkpoint(
    path: Path, network: nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[Step, Curves]:
    tensors, details = load_tensors(path, KIND)
    restore_learning(network, optimizer, tensors)
    return Step(**details["step"]), details["curves"]


def learning_state(network: nn.Module, optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    return tensors


def restore_learning(
    network: nn.Module, optimizer: torch.optim.Optimizer, tensors: dict[str, Tensor]
) -> None:
    owners: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, value in tensors.items():
        owner, _, name = key.partition("/")
        # The fused optimiser walks raw memory, so its state needs the layout of the weights.
        layout = torch.channels_last if value.ndim == 4 else torch.contiguous_format
        owners[owner][name] = value.clone(memory_format=layout)
    network.load_state_dict(owners.pop("network"))
    state = {int(index): values for index, values in owners.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
