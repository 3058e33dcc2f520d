"""NAS-FPN: merging cells as a torch module."""

from collections.abc import Iterable, Sequence
from functools import reduce

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from glyphnas.detectors.layers import ConvNorm, resize
from glyphnas.detectors.necks.stack import Stack
from glyphnas.search_space.architecture import Architecture, Convolution
from glyphnas.search_space.graph import Graph, canonical_graph, node_levels, slot_names


class CellConvolution(ConvNorm):
    def __init__(self, width: int, kind: Convolution) -> None:
        separable, dilated = kind is Convolution.SEPARABLE, kind is Convolution.DILATED
        kernel = 1 if separable else 3 if dilated else kind.reach
        super().__init__(width, width, kernel, dilation=(1, 1 + dilated))
        self.kind = kind
        self.spread: nn.Module = nn.Identity()
        if separable:
            self.spread = nn.Conv2d(width, width, 3, padding=1, groups=width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(self.spread(x))

    def folded(self) -> nn.Module:
        return nn.Sequential(self.spread, super().folded())

    def imitating(self, square: Tensor) -> dict[str, Tensor]:
        """The weights with which it does what a 3×3 kernel does, as nearly as its kind can."""
        if self.kind is not Convolution.SEPARABLE:
            margin = (self.conv.kernel_size[1] - 3) // 2
            return {"conv.weight": F.pad(square, (margin, margin))}
        # Each input channel's kernels, as one pattern and a weight for each output.
        weights, sizes, patterns = torch.linalg.svd(square.transpose(0, 1).flatten(2))
        return {
            "spread.weight": patterns[:, 0].reshape(-1, 1, 3, 3),
            "conv.weight": (weights[:, :, 0] * sizes[:, :1]).T[:, :, None, None],
        }


class MergingCells(nn.Module):
    """One repeat of a pyramid.

    A convolution is named by its slot: its cell's canonical order and its level. So one
    architecture has one state dict, and cells that hold every slot can run any `graph`.
    """

    def __init__(self, width: int, graph: Graph, slots: Iterable[tuple[str, Convolution]]) -> None:
        super().__init__()
        self.graph = graph
        for name, kind in slots:
            self.add_module(name, CellConvolution(width, kind))

    def forward(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        nodes, levels, outputs = list(inputs), node_levels(self.graph), {}

        def at(node: int, level: int) -> Tensor:
            return resize(nodes[node], level - levels[node])

        for name, node in zip(slot_names(self.graph), self.graph, strict=True):
            terms = [at(source, node.level) for source in node.summands]
            if node.gated:
                hi, lo = node.gated
                gate = _peak(nodes[hi]).sigmoid()
                terms.append(torch.addcmul(at(hi, node.level), at(lo, node.level), gate))
            nodes.append(self.get_submodule(name)(reduce(torch.add, terms).relu_()))
            if node.output:
                outputs[node.level] = nodes[-1]
        return [outputs[level] for level in range(len(inputs))]


def _peak(x: Tensor) -> Tensor:
    """Of each channel. Either way is far slower on the other device."""
    return x.amax((2, 3), keepdim=True) if x.is_cuda else F.adaptive_max_pool2d(x, 1)


def pyramid(architecture: Architecture, channels: Sequence[int]) -> Stack:
    frame, graph = architecture.frame, canonical_graph(architecture)
    slots = list(zip(slot_names(graph), (node.convolution for node in graph), strict=True))
    repeats = (MergingCells(frame.width, graph, slots) for _ in range(frame.repeats))
    return Stack(frame, channels, repeats)
