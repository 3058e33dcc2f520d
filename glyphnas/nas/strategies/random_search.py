"""The baseline: every legal decision is as likely as any other."""

from random import Random

from glyphnas.nas.jobs import Result
from glyphnas.nas.strategy import Proposal
from glyphnas.search_space.space import Space


class RandomSearch:
    def __init__(self, space: Space, seed: int) -> None:
        self._space = space

    def ask(self, random: Random) -> Proposal:
        return Proposal(self._space.sample(random))

    def tell(self, proposal: Proposal, result: Result) -> None:
        """It learns nothing."""
