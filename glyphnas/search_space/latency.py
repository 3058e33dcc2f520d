"""A detector's latency, predicted from the timings of its layers."""

from dataclasses import dataclass

from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.graph import node_levels, wire


@dataclass(frozen=True)
class Timings:
    """Milliseconds on one device, for a 1280×720 picture. Each list has an entry for each level.

    `backbone` and `frame`, the input convolutions and the head, are the same for every pyramid.
    `merges` is one pass over a map: to add it, gate it, pool it or make it by upsampling.
    """

    backbone: float
    frame: float
    convolutions: dict[str, list[float]]
    merges: list[float]

    def latency(self, architecture: Architecture) -> float:
        graph = wire(architecture)
        levels, total = node_levels(graph), 0.0
        for node in graph:
            passes = [node.level] * len(node.sources) + [levels[hi] for hi in node.gated[:1]]
            passes += [min(levels[i], node.level) for i in node.sources if levels[i] != node.level]
            total += self.convolutions[node.convolution][node.level]
            total += sum(self.merges[level] for level in passes)
        return self.backbone + self.frame + architecture.frame.repeats * total
