"""The search loop: strategy → job → executor → result → journal → strategy."""

import math
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

from glyphnas.errors import GlyphnasError
from glyphnas.nas.history import Child, History
from glyphnas.nas.jobs import Executor, Job
from glyphnas.nas.journal import append_event, drop_torn_line
from glyphnas.nas.strategy import Proposal, Strategy
from glyphnas.search_space.documents import PUBLISHED, load_architecture
from glyphnas.search_space.graph import architecture_id

MAX_REPEATS = 4  # proposals in a row that were tried before, until one is drawn at random instead
MAX_FAILURES = 8  # in a row


@dataclass(frozen=True)
class Limits:
    children: float = math.inf
    seconds: float = math.inf


class Search:
    """Goes on from whatever the journal holds. `began` is when this run of it started."""

    def __init__(self, journal: Path, strategy: Strategy, began: float) -> None:
        self.history = History.read(journal, strategy.tell) if journal.exists() else History()
        self._journal, self._strategy = journal, strategy
        self._walk: Iterator[tuple[int, ...]] | None = None
        if journal.exists():
            drop_torn_line(journal)
        self._origin = began - self.history.seconds

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._origin

    def record(self, kind: str, **details: Any) -> None:
        event = {"event": kind, "at": round(self.seconds, 3)} | details
        append_event(self._journal, event)
        for proposal, result in self.history.apply(event):
            self._strategy.tell(proposal, result)

    def run(self, executor: Executor, limits: Limits, steps: int, seed: int) -> Iterator[None]:
        """Train children up to the limits. Yields after each result, and at least every second."""
        history = self.history
        unfinished = [child for child in history.children.values() if child.result is None]
        running: set[str] = set()
        failures, reason = 0, ""
        while self.seconds < limits.seconds:
            while (
                not reason
                and len(running) < executor.capacity
                and len(history.finished) + len(running) < limits.children
            ):
                if child := unfinished.pop(0) if unfinished else self._new_child(seed):
                    executor.submit(Job(child.architecture, steps, seed))
                    running.add(child.id)
                else:
                    reason = "every architecture of the space has been tried"
            if not running:
                self.record("stopped", reason=reason or "the budget of children is spent")
                return
            result = executor.next_result(min(1, max(0, limits.seconds - self.seconds)))
            if result and result.id in running:
                running.remove(result.id)
                self.record("finished", **asdict(result))
                failures = failures + 1 if result.reward is None else 0
                if failures == MAX_FAILURES:
                    first = history.finished[-failures].result or result
                    self.record("stopped", reason=f"{failures} children in a row failed")
                    raise GlyphnasError(f"{history.stopped}; the first with {first.cause}")
            yield
        self.record("stopped", reason="the time is spent")

    def _new_child(self, seed: int) -> Child | None:
        """Repeats are told their earlier result, untrained. None once the space is used up."""
        history, space = self.history, self.history.space
        if not history.children and (decisions := space.decisions(load_architecture(PUBLISHED))):
            return self._propose(Proposal(decisions), published=True)
        for _ in range(MAX_REPEATS):
            random = Random(f"{seed} {history.proposals}")
            if child := self._propose(self._strategy.ask(random)):
                return child
        self._walk = self._walk or space.walk()
        for decisions in chain((space.sample(random) for _ in range(100)), self._walk):
            if architecture_id(space.build(decisions)) not in history.children:
                return self._propose(Proposal(decisions))
        return None

    def _propose(self, proposal: Proposal, published: bool = False) -> Child | None:
        name = architecture_id(self.history.space.build(proposal.decisions))
        is_new = name not in self.history.children
        self.record("proposed", id=name, published=published, **asdict(proposal))
        return self.history.children[name] if is_new else None
