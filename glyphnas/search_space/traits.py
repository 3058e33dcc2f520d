"""What a predictor knows of a pyramid: facts of its graph, however that was written down."""

import math
from collections import Counter

from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.graph import node_levels, wire

Trait = tuple[object, ...]


def traits(architecture: Architecture) -> dict[Trait, float]:
    """Counts of kinds of cell, edge and path, and how deep and how far each output sees."""
    graph, inputs = wire(architecture), architecture.frame.levels
    levels, found = node_levels(graph), Counter[Trait]()
    measures: dict[Trait, float] = {}
    # For each node: the longest path from each input level, and its field's width in finest cells.
    depths = [{level: 0} for level in range(inputs)]
    fields = [2.0**level for level in range(inputs)]
    for node in graph:
        level, kind = node.level, node.convolution.value
        found.update([("cell", level), ("kind", kind), ("kind at", kind, level)])
        found["gate", level] += bool(node.gated)
        for source in node.sources:
            role = node.gated.index(source) if source in node.gated else -1
            found["edge", levels[source], source < inputs, level] += 1
            found["role", levels[source], role, level] += 1
            for earlier in graph[source - inputs].sources if source >= inputs else ():
                found["path", levels[earlier], levels[source], level] += 1
        depth: dict[int, int] = {}
        for source in node.sources:
            for start, length in depths[source].items():
                depth[start] = max(depth.get(start, 0), length + 1)
        depths.append(depth)
        widest = max(fields[source] for source in node.sources)
        fields.append(widest + (node.convolution.reach[1] - 1) * 2**level)
        if node.output:
            measures["field", level] = math.log2(fields[-1])
            measures |= {("depth", start, level): math.sqrt(n) for start, n in depth.items()}
    return {trait: math.sqrt(count) for trait, count in found.items()} | measures
