"""Successive halving, without waiting: which child has earned longer training?"""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from glyphnas.nas.jobs import Result

KEEP = 6  # one child in so many climbs to the next rung


class Ladder:
    """A rung is a number of steps. As in ASHA (Li et al. 2020), but a rung never takes more than
    its share, since under a strategy that improves, most newcomers would be among the best so far.
    """

    def __init__(self) -> None:
        self._ranked: dict[int, list[tuple[float, str]]] = defaultdict(list)
        self._arrived: Counter[int] = Counter()
        self._longest: dict[str, int] = {}

    def add(self, result: Result, favoured: bool = False) -> None:
        """A `favoured` child climbs first, whatever its reward: the others are held against it."""
        self._arrived[result.steps] += 1
        self._longest[result.id] = result.steps
        if result.reward is not None:
            insort(self._ranked[result.steps], (-result.reward - favoured, result.id))

    def due(
        self, rungs: Sequence[int], running: Container[str], climbing: Counter[int]
    ) -> Iterator[tuple[str, int]]:
        """For each rung that has room, highest first: the best child below it, and its steps.

        `running` are the children in training now, and `climbing` counts them by their steps.
        """
        for below, steps in reversed(list(pairwise(rungs))):
            if self._arrived[steps] + climbing[steps] < self._arrived[below] // KEEP:
                for _, name in self._ranked[below]:
                    if self._longest[name] == below and name not in running:
                        yield name, steps
                        break
