"""The state of a search, as it follows from its journal's events."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path

from glyphnas.errors import InputError
from glyphnas.nas.jobs import Result
from glyphnas.nas.journal import Event, read_events
from glyphnas.nas.strategy import Proposal
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.documents import space_from_json
from glyphnas.search_space.space import Space


@dataclass
class Child:
    """One distinct architecture. `result` is None while it trains; `at` is when it ended."""

    id: str
    number: int
    architecture: Architecture
    proposal: Proposal
    published: bool
    result: Result | None = None
    at: float = 0
    waiting: list[Proposal] = field(default_factory=list)

    @property
    def reward(self) -> float | None:
        return self.result.reward if self.result else None


class History:
    """Events are `began`, `prepared`, `proposed`, `finished` and `stopped`.

    Each has `at`: the seconds that the search had run, summed over its restarts.
    """

    def __init__(self) -> None:
        self.began: Event = {}
        self.prepared: Event = {}
        self.children: dict[str, Child] = {}
        self.finished: list[Child] = []
        self.best: Child | None = None
        self.proposals = 0
        self.seconds = 0.0
        self.stopped = ""

    @classmethod
    def read(
        cls, journal: Path, tell: Callable[[Proposal, Result], None] = lambda *_: None
    ) -> "History":
        history = cls()
        for number, event in enumerate(read_events(journal), 1):
            try:
                for proposal, result in history.apply(event):
                    tell(proposal, result)
            except (KeyError, TypeError, ValueError, IndexError) as error:
                raise InputError(f"{journal}, line {number}: damaged event: {error!r}") from None
        return history

    @cached_property
    def space(self) -> Space:
        return space_from_json(self.began["settings"]["space"], "the journal")

    @property
    def published(self) -> Child | None:
        return next((child for child in self.children.values() if child.published), None)

    def apply(self, event: Event) -> list[tuple[Proposal, Result]]:
        """Take in one event, and return what the strategy is now to be told."""
        self.seconds, self.stopped = event["at"], event.get("reason", "")
        match event["event"]:
            case "began":
                self.began = event
            case "prepared":
                self.prepared = event
            case "proposed":
                return self._tells(self._proposed(event))
            case "finished":
                return self._tells(self._finished(event))
        return []

    def _proposed(self, event: Event) -> Child:
        proposal = Proposal(tuple(event["decisions"]), event["log_probability"], event["entropy"])
        self.proposals += 1
        if (name := event["id"]) not in self.children:
            architecture = self.space.build(proposal.decisions)
            number = len(self.children) + 1
            self.children[name] = Child(name, number, architecture, proposal, event["published"])
        self.children[name].waiting.append(proposal)
        return self.children[name]

    def _finished(self, event: Event) -> Child:
        child = self.children[event["id"]]
        child.result = Result(**{item.name: event[item.name] for item in fields(Result)})
        child.at = event["at"]
        self.finished.append(child)
        if child.reward is not None and (not self.best or child.reward > (self.best.reward or 0)):
            self.best = child
        return child

    @staticmethod
    def _tells(child: Child) -> list[tuple[Proposal, Result]]:
        if child.result is None:
            return []
        waiting, child.waiting = child.waiting, []
        return [(proposal, child.result) for proposal in waiting]
