"""The architectures that a search may try, as strings of masked decisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from glyphnas.search_space.architecture import (
    MAX_INTERMEDIATE,
    Architecture,
    Frame,
    MergingCell,
    Operation,
    check_range,
)

Decisions = tuple[int, ...]
OPERATIONS = tuple(Operation)
PER_CELL = 4  # first input, second input, level, operation


@dataclass(frozen=True)
class Space:
    frame: Frame = field(default_factory=Frame)
    intermediate: int = 2

    def __post_init__(self) -> None:
        check_range("intermediate", self.intermediate, 0, MAX_INTERMEDIATE)

    @property
    def length(self) -> int:
        """The number of decisions that make one architecture."""
        return PER_CELL * (self.intermediate + self.frame.levels)

    @property
    def options(self) -> int:
        """Every decision is a whole number below this."""
        return 2 * self.frame.levels + self.intermediate - 1

    def choices(self, made: Sequence[int]) -> list[int]:
        """The legal values of the decision after `made`. Any of them leads to a valid pyramid."""
        cell, kind = divmod(len(made), PER_CELL)
        nodes = range(self.frame.levels + cell)
        if kind == 0:
            return list(nodes)
        if kind == 1:
            return [node for node in nodes if node != made[-1]]
        if kind == 2:
            taken = made[PER_CELL * self.intermediate + 2 :: PER_CELL]
            return [level for level in range(self.frame.levels) if level not in taken]
        return list(range(len(OPERATIONS)))

    def sample(self, random: Random) -> Decisions:
        made: list[int] = []
        while len(made) < self.length:
            made.append(random.choice(self.choices(made)))
        return tuple(made)

    def walk(self, made: Decisions = ()) -> Iterator[Decisions]:
        """Every decision string, once."""
        if len(made) == self.length:
            yield made
            return
        for choice in self.choices(made):
            yield from self.walk((*made, choice))

    def build(self, decisions: Sequence[int]) -> Architecture:
        columns = (decisions[kind::PER_CELL] for kind in range(PER_CELL))
        cells = (
            MergingCell((first, second), level, OPERATIONS[operation])
            for first, second, level, operation in zip(*columns, strict=True)
        )
        return Architecture(self.frame, tuple(cells))

    def decisions(self, architecture: Architecture) -> Decisions | None:
        """The string that builds these cells, in this space's frame; None if they do not fit."""
        shape = architecture.frame.levels, architecture.intermediate
        if shape != (self.frame.levels, self.intermediate):
            return None
        return tuple(
            decision
            for cell in architecture.cells
            for decision in (*cell.inputs, cell.level, OPERATIONS.index(cell.operation))
        )
