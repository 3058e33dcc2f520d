"""The baseline: every legal decision is as likely as any other."""

from random import Random

from glyphnas.nas.jobs import Result
from glyphnas.nas.strategy import Proposal, Strategy, Wanted

TRIES = 200


class RandomSearch(Strategy):
    def ask(self, random: Random, wanted: Wanted) -> Proposal | None:
        samples = (self.space.sample(random) for _ in range(TRIES))
        return next((Proposal(sample, "uniform") for sample in samples if wanted(sample)), None)

    def tell(self, proposal: Proposal, result: Result) -> None:
        """It learns nothing."""
