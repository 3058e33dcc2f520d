"""NAS-FPN: merging cells as a torch module."""

from collections.abc import Iterable, Sequence
from functools import reduce

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from glyphnas.detectors.layers import ConvNorm, resize
from glyphnas.search_space.architecture import Architecture, Frame
from glyphnas.search_space.graph import Graph, canonical_graph, node_levels


class Pyramid(nn.Module):
    """Backbone features to one (B, width, H/s, W/s) map for each level, finest first.

    A convolution is named by its cell's canonical position and its level. So one architecture
    has one state dict, and a pyramid that holds every such `slot` can run any `graph`.
    """

    def __init__(
        self, frame: Frame, channels: Sequence[int], graph: Graph, slots: Iterable[tuple[int, int]]
    ) -> None:
        super().__init__()
        self.frame, self.graph = frame, graph
        names = [_slot_name(*slot) for slot in slots]
        self.laterals = nn.ModuleList(ConvNorm(count, frame.width, 1) for count in channels)
        self.repeats = nn.ModuleList(
            nn.ModuleDict({name: ConvNorm(frame.width, frame.width, 3) for name in names})
            for _ in range(frame.repeats)
        )

    @classmethod
    def of(cls, architecture: Architecture, channels: Sequence[int]) -> "Pyramid":
        graph = canonical_graph(architecture)
        return cls(architecture.frame, channels, graph, enumerate(node.level for node in graph))

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        maps = [lateral(x) for lateral, x in zip(self.laterals, features, strict=True)]
        while len(maps) < self.frame.levels:
            maps.append(resize(maps[-1], 1))
        for convolutions in self.repeats:
            maps = _merge(self.graph, maps, convolutions)
        return maps


def _merge(graph: Graph, inputs: list[Tensor], convolutions: nn.Module) -> list[Tensor]:
    nodes, levels, outputs = list(inputs), node_levels(graph), {}

    def at(node: int, level: int) -> Tensor:
        return resize(nodes[node], level - levels[node])

    for position, node in enumerate(graph):
        terms = [at(source, node.level) for source in node.summands]
        if node.gated:
            hi, lo = node.gated
            gate = F.adaptive_max_pool2d(nodes[hi], 1).sigmoid()  # amax is 30 times slower
            terms.append(torch.addcmul(at(hi, node.level), at(lo, node.level), gate))
        convolution = convolutions.get_submodule(_slot_name(position, node.level))
        nodes.append(convolution(reduce(torch.add, terms).relu_()))
        if node.output:
            outputs[node.level] = nodes[-1]
    return [outputs[level] for level in range(len(inputs))]


def _slot_name(position: int, level: int) -> str:
    return f"cell{position}_level{level}"
