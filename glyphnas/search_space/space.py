"""The architectures that a search may try, as strings of masked decisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from glyphnas.search_space.architecture import (
    MAX_INTERMEDIATE,
    Architecture,
    Convolution,
    Frame,
    MergingCell,
    Operation,
    check_range,
)

Decisions = tuple[int, ...]
OPERATIONS = tuple(Operation)
FIRST, SECOND, LEVEL, OPERATION, CONVOLUTION = range(PER_CELL := 5)


@dataclass(frozen=True)
class Space:
    """The first decision is the number of intermediate cells, and then each cell has five.

    There is a place for the most cells that `intermediate` allows, and a node's number is its
    place, so a decision means the same in every string. An empty place holds zeros.
    """

    frame: Frame = field(default_factory=Frame)
    intermediate: tuple[int, int] = (2, 2)
    convolutions: tuple[Convolution, ...] = (Convolution.SQUARE,)
    max_flops: int | None = None

    def __post_init__(self) -> None:
        fewest, most = self.intermediate
        check_range("intermediate", most, 0, MAX_INTERMEDIATE)
        check_range("the fewest intermediate cells", fewest, 0, most)
        if not self.convolutions:
            raise ValueError("convolutions is empty")

    @property
    def length(self) -> int:
        """The number of decisions that make one architecture."""
        return 1 + PER_CELL * (self.intermediate[1] + self.frame.levels)

    @property
    def options(self) -> int:
        """Every decision is a whole number below this."""
        return max(2 * self.frame.levels + self.intermediate[1] - 1, len(self.convolutions))

    def choices(self, made: Sequence[int]) -> Sequence[int]:
        """The legal values of the decision after `made`. Any of them leads to a valid pyramid."""
        (fewest, most), levels = self.intermediate, self.frame.levels
        if not made:
            return range(fewest, most + 1)
        place, kind = divmod(len(made) - 1, PER_CELL)
        if made[0] <= place < most:
            return [0]
        if kind == LEVEL:
            taken = made[1 + PER_CELL * most + LEVEL :: PER_CELL]
            return [level for level in range(levels) if level not in taken]
        if kind > LEVEL:
            return range(len(OPERATIONS if kind == OPERATION else self.convolutions))
        nodes = [*range(levels + min(place, made[0])), *range(levels + most, levels + place)]
        if kind == SECOND:
            nodes.remove(made[-1])
        return nodes

    def sample(self, random: Random) -> Decisions:
        made: list[int] = []
        while len(made) < self.length:
            made.append(random.choice(self.choices(made)))
        return tuple(made)

    def mutate(self, decisions: Decisions, random: Random) -> Decisions:
        """With one decision changed."""
        free = [i for i in range(self.length) if len(self.choices(decisions[:i])) > 1]
        position = random.choice(free)
        others = [c for c in self.choices(decisions[:position]) if c != decisions[position]]
        return self.change(decisions, position, random.choice(others), random)

    def change(self, decisions: Decisions, position: int, value: int, random: Random) -> Decisions:
        """Later decisions stay, unless they are now illegal or belong to a new cell."""
        made = [*decisions[:position], value]
        for later, old in enumerate(decisions[position + 1 :], position + 1):
            choices = self.choices(made)
            was_empty = decisions[0] <= (later - 1) // PER_CELL < self.intermediate[1]
            made.append(old if old in choices and not was_empty else random.choice(choices))
        return tuple(made)

    def walk(self, made: Decisions = ()) -> Iterator[Decisions]:
        """Every decision string, once."""
        if len(made) == self.length:
            yield made
            return
        for choice in self.choices(made):
            yield from self.walk((*made, choice))

    def build(self, decisions: Sequence[int]) -> Architecture:
        places = self._places(decisions[0])
        cells = []
        for place in places[self.frame.levels :]:
            start = 1 + PER_CELL * (place - self.frame.levels)
            first, second, level, operation, kind = decisions[start : start + PER_CELL]
            inputs = places.index(first), places.index(second)
            cells.append(MergingCell(inputs, level, OPERATIONS[operation], self.convolutions[kind]))
        return Architecture(self.frame, tuple(cells))

    def decisions(self, architecture: Architecture) -> Decisions | None:
        """The string that builds these cells, in this space's frame; None if they do not fit."""
        (fewest, most), count = self.intermediate, architecture.intermediate
        kinds = {cell.convolution for cell in architecture.cells}
        if architecture.frame.levels != self.frame.levels or not (
            fewest <= count <= most and kinds <= set(self.convolutions)
        ):
            return None
        places = self._places(count)
        made = [
            decision
            for cell in architecture.cells
            for decision in (
                *(places[node] for node in cell.inputs),
                cell.level,
                OPERATIONS.index(cell.operation),
                self.convolutions.index(cell.convolution),
            )
        ]
        empty = [0] * PER_CELL * (most - count)
        return (count, *made[: PER_CELL * count], *empty, *made[PER_CELL * count :])

    def _places(self, count: int) -> list[int]:
        """Of each node of an architecture with `count` intermediate cells."""
        levels, most = self.frame.levels, self.intermediate[1]
        return [*range(levels + count), *range(levels + most, 2 * levels + most)]
