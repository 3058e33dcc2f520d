"""Layers that no longer learn, rewritten to run faster."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval


class _Call(NamedTuple):
    name: str
    layer: nn.Module
    input: Tensor
    output: Tensor


class HalvingMaxPool(nn.Module):
    """MaxPool2d(3, 2, 1) on even sides, without the indices that torch's own always computes."""

    def forward(self, x: Tensor) -> Tensor:
        rows = torch.maximum(x[:, :, 0::2], x[:, :, 1::2])
        rows[:, :, 1:].clamp_(min=x[:, :, 1:-1:2])
        pooled = torch.maximum(rows[..., 0::2], rows[..., 1::2])
        pooled[..., 1:].clamp_(min=rows[..., 1:-1:2])
        return pooled


def freeze_layers(network: nn.Module, probe: Tensor, stride: float) -> None:
    """Freeze the layers that run before the first one past `stride`, and fold their norms."""
    calls = _trace(network, probe)
    coarse = (
        index
        for index, call in enumerate(calls)
        if call.output.ndim == 4 and stride < probe.shape[2] / call.output.shape[2] < probe.shape[2]
    )
    frozen = calls[: next(coarse, len(calls))]
    for name, layer, _, _ in frozen:
        layer.requires_grad_(False)
        if _halves(layer):
            network.set_submodule(name, HalvingMaxPool())
    for conv, norm in pairwise(frozen):
        # In one block, or else a shortcut may also read the convolution's output.
        siblings = conv.name.rpartition(".")[0] == norm.name.rpartition(".")[0]
        chained = siblings and norm.input is conv.output
        if chained and type(conv.layer) is nn.Conv2d and isinstance(norm.layer, nn.BatchNorm2d):
            network.set_submodule(conv.name, fuse_conv_bn_eval(conv.layer, norm.layer))
            network.set_submodule(norm.name, getattr(norm.layer, "act", nn.Identity()))


def _halves(layer: nn.Module) -> bool:
    return type(layer) is nn.MaxPool2d and (
        layer.kernel_size,
        layer.stride,
        layer.padding,
        layer.ceil_mode,
    ) == (3, 2, 1, False)


def _trace(network: nn.Module, probe: Tensor) -> list[_Call]:
    """The layers that have weights or pool, in the order that they run."""
    calls: list[_Call] = []
    names = {
        layer: name
        for name, layer in network.named_modules()
        if list(layer.parameters(recurse=False)) or _halves(layer)
    }

    def record(layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        calls.append(_Call(names[layer], layer, inputs[0], output))

    hooks = [layer.register_forward_hook(record) for layer in names]
    with torch.no_grad():
        network.eval()(probe)
    for hook in hooks:
        hook.remove()
    return calls
