"""One process, or several that train one network as if they were one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.overrides import TorchFunctionMode

from glyphnas.data.augmentation import Crop

Forward = Callable[[Any], Sequence[Tensor]]


class Team:
    """A team of one."""

    rank, size = 0, 1

    @property
    def leads(self) -> bool:
        """The leader validates and saves."""
        return self.rank == 0

    def agree(self, value: float) -> float:
        """The leader's."""
        return value

    def labels(self, crops: list[Crop]) -> list[Crop]:
        """Everybody's crops, for their words and sizes alone."""
        return crops

    def forward(self, network: nn.Module) -> Forward:
        """From this member's inputs to everybody's maps."""
        return network


class DistributedTeam(Team):
    """DDP, with the same result as one process on the whole batch.

    Dice and the other losses divide by sums over the batch, so a mean of each member's own loss
    would be another loss. Maps are small, so every member gathers them and takes the whole one.
    """

    def __init__(self) -> None:
        self.rank, self.size = dist.get_rank(), dist.get_world_size()

    def agree(self, value: float) -> float:
        dist.broadcast_object_list(box := [value])
        return box[0]

    def labels(self, crops: list[Crop]) -> list[Crop]:
        blank = np.empty((*crops[0].pixels.shape[:2], 0), np.uint8)
        parts: list[list[Crop]] = [[]] * self.size
        dist.all_gather_object(parts, [crop._replace(pixels=blank) for crop in crops])
        return [crop for part in parts for crop in part]

    def forward(self, network: nn.Module) -> Forward:
        parallel = DistributedDataParallel(network, broadcast_buffers=False)

        def forward(inputs: Any) -> list[Tensor]:
            with _SharedNorms():
                return [self._gathered(maps) for maps in parallel(inputs)]

        return forward

    def _gathered(self, maps: Tensor) -> Tensor:
        own = maps.float().contiguous()
        own.register_hook(lambda gradient: gradient * self.size)  # DDP averages where we need a sum
        dist.all_gather(parts := [torch.empty_like(own) for _ in range(self.size)], own.detach())
        parts[self.rank] = own
        return torch.cat(parts)


class _SharedNorms(TorchFunctionMode):
    """Batch norm over the whole team's batch. torch's SyncBatchNorm needs GPUs."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        shared = func is F.batch_norm and kwargs["training"]
        return (_shared_norm if shared else func)(*args, **kwargs or {})


def _shared_norm(x: Tensor, running_mean: Tensor, running_var: Tensor, **given: Any) -> Tensor:
    variance, mean = torch.var_mean(x.float(), (0, 2, 3), correction=0)
    mean, square = _Mean.apply(torch.stack([mean, variance + mean.square()]))
    variance, count = (square - mean.square()).clamp(min=0), dist.get_world_size() * x[:, 0].numel()
    running_mean.lerp_(mean.detach(), given["momentum"])
    running_var.lerp_(variance.detach() * count / (count - 1), given["momentum"])
    scale = given["weight"] * (variance + given["eps"]).rsqrt()
    shift = given["bias"] - mean * scale
    return torch.addcmul(shift[:, None, None], x, scale[:, None, None]).to(x.dtype)


class _Mean(torch.autograd.Function):
    """Over the team, forward and backward alike."""

    @staticmethod
    def forward(context: Any, x: Tensor) -> Tensor:
        dist.all_reduce(total := x.contiguous() / dist.get_world_size())
        return total

    backward = forward  # type: ignore[assignment]
