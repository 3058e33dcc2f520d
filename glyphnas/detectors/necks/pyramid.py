"""NAS-FPN: merging cells as a torch module."""

from collections.abc import Iterable, Sequence
from functools import reduce

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from glyphnas.detectors.layers import ConvNorm, resize
from glyphnas.detectors.necks.stack import Stack
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.graph import Graph, canonical_graph, node_levels


class MergingCells(nn.Module):
    """One repeat of a pyramid.

    A convolution is named by its cell's canonical position and its level. So one architecture
    has one state dict, and cells that hold every such slot can run any `graph`.
    """

    def __init__(self, width: int, graph: Graph, slots: Iterable[tuple[int, int]]) -> None:
        super().__init__()
        self.graph = graph
        for slot in slots:
            self.add_module(_slot_name(*slot), ConvNorm(width, width, 3))

    def forward(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        nodes, levels, outputs = list(inputs), node_levels(self.graph), {}

        def at(node: int, level: int) -> Tensor:
            return resize(nodes[node], level - levels[node])

        for position, node in enumerate(self.graph):
            terms = [at(source, node.level) for source in node.summands]
            if node.gated:
                hi, lo = node.gated
                gate = F.adaptive_max_pool2d(nodes[hi], 1).sigmoid()  # amax is far slower
                terms.append(torch.addcmul(at(hi, node.level), at(lo, node.level), gate))
            convolution = self.get_submodule(_slot_name(position, node.level))
            nodes.append(convolution(reduce(torch.add, terms).relu_()))
            if node.output:
                outputs[node.level] = nodes[-1]
        return [outputs[level] for level in range(len(inputs))]


def pyramid(architecture: Architecture, channels: Sequence[int]) -> Stack:
    frame, graph = architecture.frame, canonical_graph(architecture)
    slots = [(position, node.level) for position, node in enumerate(graph)]
    repeats = (MergingCells(frame.width, graph, slots) for _ in range(frame.repeats))
    return Stack(frame, channels, repeats)


def _slot_name(position: int, level: int) -> str:
    return f"cell{position}_level{level}"
