"""Regularised evolution (Real et al. 2019): the best of a few is mutated, and the oldest dies."""

from collections.abc import Sequence
from random import Random

from glyphnas.nas.jobs import Result
from glyphnas.nas.ledger import Ledger
from glyphnas.nas.strategy import Proposal, Strategy, Wanted
from glyphnas.search_space.space import Decisions, Space

POPULATION = 32
TOURNAMENT = 8
TRIES = 64


class Evolution(Strategy):
    """Its first population is mutated from the known pyramids or, without any, drawn at random."""

    def __init__(self, space: Space, seed: int, known: Sequence[Decisions] = ()) -> None:
        super().__init__(space, seed, known)
        self._ledger = Ledger()

    def ask(self, random: Random, wanted: Wanted) -> Proposal | None:
        values = self._ledger.values()
        living = range(len(values))[-POPULATION:]
        for _ in range(TRIES):
            if len(living) == POPULATION:
                parent = self._ledger.decisions[
                    max(random.sample(living, TOURNAMENT), key=values.item)
                ]
            else:
                parent = random.choice(self.known) if self.known else self.space.sample(random)
            if wanted(child := self.space.mutate(parent, random)):
                return Proposal(child)
        return None

    def tell(self, proposal: Proposal, result: Result) -> None:
        self._ledger.add(proposal.decisions, result)
