"""The state of a search, as it follows from its journal's events."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from statistics import mean

from glyphnas.errors import InputError
from glyphnas.nas.halving import Ladder
from glyphnas.nas.jobs import Key, Result
from glyphnas.nas.journal import Event, read_events
from glyphnas.nas.ledger import Ledger
from glyphnas.nas.strategy import Proposal
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.documents import space_from_json
from glyphnas.search_space.latency import Timings
from glyphnas.search_space.space import Space

Tell = Callable[[Proposal, Result], None]


@dataclass(slots=True)
class Child:
    """One distinct architecture. `results` has one for each rung; `at` is when the first ended.

    `latency` is predicted. Only the published pyramid is ever trained without being `affordable`.
    """

    id: str
    number: int
    space: Space
    proposal: Proposal
    published: bool
    parameters: int
    flops: int
    latency: float
    affordable: bool
    results: list[Result] = field(default_factory=list)
    at: float = 0

    @property
    def architecture(self) -> Architecture:
        return self.space.build(self.proposal.decisions)

    @property
    def reward(self) -> float | None:
        """Of its first, short training."""
        return self.results[0].reward if self.results else None

    @property
    def longest(self) -> Result:
        """Its longest training that gave a reward, or else its failure."""
        return next((r for r in reversed(self.results) if r.reward is not None), self.results[0])


@dataclass(frozen=True)
class Final:
    """`latencies` are measured. Finalists that are not `eligible` are there to be compared with."""

    latencies: dict[str, float]
    eligible: list[str]
    steps: int
    seeds: list[int]
    limits: list[float | None]

    @property
    def keys(self) -> list[Key]:
        """Seed by seed, so that a final which is cut short has whole rounds."""
        return [(name, self.steps, seed, True) for seed in self.seeds for name in self.latencies]


class History:
    """Events are `began`, `prepared`, `proposed`, `finished`, `final` and `stopped`.

    Each has `at`: the seconds that the search had run, summed over its restarts.
    """

    def __init__(self) -> None:
        self.began: Event = {}
        self.prepared: Event = {}
        self.children: dict[str, Child] = {}
        self.screened: list[Child] = []
        self.results: list[Result] = []
        self.ledger, self.ladder = Ledger(), Ladder()
        self.leader: Child | None = None
        self.published: Child | None = None
        self.final: Final | None = None
        self.judged: dict[Key, Result] = {}
        self.events, self.seconds = 0, 0.0
        self.stopped = ""

    @classmethod
    def read(cls, journal: Path, tell: Tell = lambda *_: None) -> History:
        return cls().catch_up(journal, tell)

    def catch_up(self, journal: Path, tell: Tell = lambda *_: None) -> History:
        """Take in the events that it has not seen."""
        for event in read_events(journal, skip=self.events):
            try:
                self.apply(event, tell)
            except (KeyError, TypeError, ValueError, IndexError) as error:
                raise InputError(f"{journal}, line {self.events}: damaged: {error!r}") from None
        return self

    @cached_property
    def space(self) -> Space:
        return space_from_json(self.began["settings"]["space"], "the journal")

    @cached_property
    def timings(self) -> Timings:
        return Timings(**self.prepared["timings"])

    @property
    def rungs(self) -> list[int]:
        return list(self.began["settings"]["rungs"])

    def ranking(self) -> list[tuple[Child, float]]:
        """The children that have a reward, best first, each with its value on the one scale."""
        values = self.ledger.values().tolist()
        valued = zip(map(self.children.__getitem__, self.ledger.rows), values, strict=True)
        return sorted(valued, key=lambda pair: -pair[1])

    def rounds(self) -> dict[str, list[Result]]:
        """Each finalist's results on the seeds that all have finished, unless it failed on one."""
        if not (final := self.final):
            return {}
        missing = {key[2] for key in final.keys if key not in self.judged}
        rounds = {
            name: [self.judged[name, final.steps, s, True] for s in final.seeds if s not in missing]
            for name in final.latencies
        }
        return {name: rs for name, rs in rounds.items() if rs and not any(r.cause for r in rs)}

    def final_scores(self) -> dict[str, float]:
        return {name: mean(r.reward or 0 for r in rs) for name, rs in self.rounds().items()}

    def best(self) -> tuple[Child, float] | None:
        """The winner, and its F in the last stage that judged it. A tie goes to the published."""
        scores = self.final_scores()
        if names := [
            name for name in (self.final.eligible if self.final else []) if name in scores
        ]:
            name = max(names, key=lambda name: (scores[name], self.children[name].published))
            return self.children[name], scores[name]
        return (self.leader, self.leader.longest.reward or 0) if self.leader else None

    def apply(self, event: Event, tell: Tell) -> None:
        self.events += 1
        self.seconds, self.stopped = event["at"], event.get("reason", "")
        match event["event"]:
            case "began":
                self.began = event
            case "prepared":
                self.prepared = event
            case "proposed":
                self._proposed(event)
            case "finished":
                self._finished(event, tell)
            case "final":
                self.final = Final(**{item.name: event[item.name] for item in fields(Final)})

    def _proposed(self, event: Event) -> None:
        policy = event["log_probability"], event["entropy"], event["running"]
        proposal = Proposal(tuple(event["decisions"]), event["origin"], *policy)
        facts = (
            event[key] for key in ("published", "parameters", "flops", "latency", "affordable")
        )
        child = Child(event["id"], len(self.children) + 1, self.space, proposal, *facts)
        self.children[child.id], self.final = child, None
        self.published = child if child.published else self.published

    def _finished(self, event: Event, tell: Tell) -> None:
        result = Result(**{item.name: event[item.name] for item in fields(Result)})
        child = self.children[result.id]
        self.results.append(result)
        if result.final:
            self.judged[result.key] = result
            return
        if not child.results:
            child.at = event["at"]
            self.screened.append(child)
        child.results.append(result)
        self.ladder.add(result, favoured=child.published)
        self.ledger.add(child.proposal.decisions, result)
        if result.reward is not None and child.affordable:
            lead = self.leader and self.leader.longest
            if not lead or (result.steps, result.reward) >= (lead.steps, lead.reward or 0):
                self.leader = child
        if child.proposal.origin != "baseline":
            tell(child.proposal, result)
