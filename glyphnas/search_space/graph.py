"""The network that an architecture builds, in one canonical form, and its identity."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, groupby, permutations, product
from typing import NamedTuple

from glyphnas.search_space.architecture import Architecture, Convolution, Operation


class Node(NamedTuple):
    """One cell's work: the sum of `summands`, plus hi + lo · sigmoid(max(hi)) if it is gated."""

    output: bool
    level: int
    gated: tuple[int, ...]  # (hi, lo), or empty
    summands: tuple[int, ...]
    convolution: Convolution

    @property
    def sources(self) -> tuple[int, ...]:
        return self.gated + self.summands


Graph = tuple[Node, ...]


def wire(architecture: Architecture) -> Graph:
    """The cells in their written order, with the inputs that outputs pick up made explicit."""
    levels = list(range(architecture.frame.levels))
    consumed: set[int] = set()
    nodes = []
    for position, cell in enumerate(architecture.cells):
        output = position >= architecture.intermediate
        consumed.update(cell.inputs)
        unused = [
            node
            for node, level in enumerate(levels)
            if output and level == cell.level and node not in consumed
        ]
        consumed.update(unused)
        if cell.operation is Operation.SUM:
            gated, summands = [], sorted([*cell.inputs, *unused])
        else:  # the coarser first, and the sort is stable on a tie
            gated, summands = sorted(cell.inputs, key=lambda node: -levels[node]), unused
        nodes.append(Node(output, cell.level, tuple(gated), tuple(summands), cell.convolution))
        levels.append(cell.level)
    return tuple(nodes)


@lru_cache(maxsize=1024)
def canonical_graph(architecture: Architecture) -> Graph:
    """The same tuple for every way of writing one network down.

    Cells are sorted by what they merge, which keeps them after their inputs. Cells that merge the
    same things still have their own weights, so every order of such twins is tried.
    """
    nodes, inputs = wire(architecture), architecture.frame.levels
    keys = [(False, 0, level, "") for level in range(inputs)]
    for node in nodes:
        depth = 1 + max(keys[source][1] for source in node.sources)
        computes = [keys[i] for i in node.gated], sorted(keys[i] for i in node.summands)
        keys.append((node.output, depth, node.level, _digest(computes)))
    order = sorted(range(inputs, len(keys)), key=keys.__getitem__)
    twins = [permutations(group) for _, group in groupby(order, key=keys.__getitem__)]
    return min(_reordered(nodes, inputs, list(chain(*choice))) for choice in product(*twins))


def architecture_id(architecture: Architecture) -> str:
    """Twelve hex digits that two architectures share only if they build the same network."""
    frame = architecture.frame
    graph = [(*node[:-1], node.convolution.value) for node in canonical_graph(architecture)]
    return _digest((frame.strides, frame.width, frame.repeats, graph))[:12]


def slot_names(graph: Graph) -> list[str]:
    """What each cell's convolution is called: by its canonical order and its level."""
    inner = sum(not node.output for node in graph)
    return [
        slot_name(node.output, position - inner * node.output, node.level)
        for position, node in enumerate(graph)
    ]


def slot_name(output: bool, rank: int, level: int) -> str:
    return f"{'output' if output else 'inner'}{rank}_level{level}"


def node_levels(graph: Graph) -> list[int]:
    """The level of every node, inputs included."""
    return [*range(sum(node.output for node in graph)), *(node.level for node in graph)]


def _reordered(nodes: Graph, inputs: int, order: Sequence[int]) -> Graph:
    new = {old: index for index, old in enumerate([*range(inputs), *order])}
    return tuple(
        node._replace(
            gated=tuple(new[i] for i in node.gated),
            summands=tuple(sorted(new[i] for i in node.summands)),
        )
        for node in (nodes[old - inputs] for old in order)
    )


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
