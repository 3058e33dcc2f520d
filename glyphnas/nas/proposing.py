"""Where the next child comes from: the known pyramids, the strategy, or a uniform draw."""

from collections.abc import Iterator
from itertools import chain, islice
from random import Random

from glyphnas.nas.history import History
from glyphnas.nas.strategies.random_search import RandomSearch
from glyphnas.nas.strategy import Proposal, Strategy
from glyphnas.search_space.allowance import Allowance
from glyphnas.search_space.documents import PUBLISHED, load_architecture
from glyphnas.search_space.graph import architecture_id
from glyphnas.search_space.space import Decisions

UNIFORM_EVERY = 6  # one child in so many shows what random search would do
NEIGHBOURS, WALK = 500, 50_000  # strings to try before the space counts as used up


class Proposer:
    def __init__(self, history: History, strategy: Strategy, allowance: Allowance) -> None:
        self._history, self._strategy, self._allowance = history, strategy, allowance
        self._space = space = history.space
        self._uniform = RandomSearch(space, strategy.seed)
        self._walk = islice(space.walk(), WALK)
        self.published = space.decisions(load_architecture(PUBLISHED))

    def next(self) -> Proposal | None:
        """Never an architecture that was tried before. None once the space is used up."""
        count, known = len(self._history.children), self._strategy.known
        if self.published and not count:  # even over the limits, to be compared with
            return Proposal(self.published, "known" if self.published in known else "baseline")
        if count <= len(known) and (first := next(filter(self._wanted, known), None)):
            return Proposal(first, "known")
        random = Random(f"{self._strategy.seed} {count}")
        askers = [self._strategy, self._uniform]
        for asker in reversed(askers) if count % UNIFORM_EVERY == 2 else askers:
            if proposal := asker.ask(random, self._wanted):
                return proposal
        rare = filter(self._wanted, chain(self._neighbours(random), self._walk))
        return next(map(Proposal, rare), None)

    def _wanted(self, decisions: Decisions) -> bool:
        architecture = self._space.build(decisions)
        affordable = self._allowance.share(architecture) <= 1
        return affordable and architecture_id(architecture) not in self._history.children

    def _neighbours(self, random: Random) -> Iterator[Decisions]:
        """Under tight limits, few samples are affordable, but those near affordable ones are."""
        parents = [child.proposal.decisions for child in self._history.children.values()]
        yield (cheapest := self._allowance.cheapest)
        for _ in range(NEIGHBOURS):
            yield self._space.mutate(random.choice([cheapest, *parents[-50:]]), random)
