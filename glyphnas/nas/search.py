"""The search loop: strategy → job → executor → result → journal → strategy."""

import math
import time
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from glyphnas.errors import GlyphnasError
from glyphnas.nas.finalists import Measure, choose_final
from glyphnas.nas.history import Child, History
from glyphnas.nas.jobs import Executor, Job, Key
from glyphnas.nas.journal import append_event, drop_torn_line
from glyphnas.nas.plan import Pace, Plan
from glyphnas.nas.proposing import Proposer
from glyphnas.nas.snapshots import Snapshots
from glyphnas.nas.strategy import Strategy
from glyphnas.search_space.allowance import Allowance
from glyphnas.search_space.cost import pyramid_cost
from glyphnas.search_space.graph import architecture_id

MAX_FAILURES = 8  # in a row
PACE_RESULTS = 40


class Search:
    """Goes on from whatever the journal holds. `began` is when this run of it started."""

    def __init__(self, journal: Path, strategy: Strategy, began: float) -> None:
        self._journal, self._strategy, self.history = journal, strategy, History()
        self._snapshots = Snapshots(journal, strategy)
        if journal.exists():
            self._snapshots.restore()
            self.history = History.read(journal, strategy.tell)
            drop_torn_line(journal)
        self._origin = began - self.history.seconds
        self._running: set[Key] = set()
        self._failures = 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._origin

    @property
    def allowance(self) -> Allowance:
        history = self.history
        return Allowance(history.space, history.timings, history.began["settings"]["max_latency"])

    def record(self, kind: str, **details: Any) -> None:
        event = {"event": kind, "at": round(self.seconds, 3)} | details
        append_event(self._journal, event)
        self.history.apply(event, self._strategy.tell)

    def is_done(self, plan: Plan) -> bool:
        history, final = self.history, self.history.final
        if not final or final.limits[-1] != plan.final_steps or self._unjudged():
            return False
        spent = len(history.screened) >= plan.children or history.seconds >= plan.seconds
        return spent or final.limits == plan.limits

    def run(self, executor: Executor, plan: Plan, measure: Measure) -> Iterator[None]:
        """Screen, promote, and hold the final. Yields after each result, and at least every second.

        A resumed search ends with a whole final, even if starting again has cost the time for it.
        """
        history, punctual, reason = self.history, not self.history.results, "the final is over"
        if not history.final or history.final.limits != plan.limits:
            reason = yield from self._screen(executor, plan)
        final = history.final
        if history.leader and (not final or final.limits[-1] != plan.final_steps):
            size = plan.final_size(self.seconds, self._pace(executor), punctual)
            chosen = choose_final(history, size, self.allowance.latency, measure, plan.limits)
            self.record("final", **asdict(chosen))
        for name, steps, seed, _ in self._unjudged():
            self._submit(
                executor, Job(history.children[name].architecture, steps, seed, final=True)
            )
        deadline = plan.seconds if punctual else math.inf
        while self._unjudged() and self.seconds < deadline:
            self._collect(executor, deadline)
            yield
        self._snapshots.save()
        self.record("stopped", reason=reason)

    def _screen(self, executor: Executor, plan: Plan) -> Generator[None, None, str]:
        """Yields as `run` does, and returns why it ended."""
        history, rungs, seed = self.history, self.history.rungs, self._strategy.seed
        proposer = Proposer(history, self._strategy, self.allowance)
        unfinished = [child for child in history.children.values() if not child.results]
        reason = ""
        while True:
            pace = self._pace(executor)
            ends = plan.screening_ends(pace)
            deadline = ends - 3 * rungs[0] * pace.step  # for the last screen to start
            while len(self._running) < executor.capacity and self.seconds < deadline:
                climbing = Counter(key[1] for key in self._running)
                due = history.ladder.due(rungs, {key[0] for key in self._running}, climbing)
                left = deadline - self.seconds
                name, steps = next(
                    (d for d in due if 1.5 * d[1] * pace.step < left), ("", rungs[0])
                )
                if name:
                    child: Child | None = history.children[name]
                elif reason or len(history.screened) + climbing[steps] >= plan.children:
                    break
                else:
                    child = unfinished.pop(0) if unfinished else self._new_child(proposer)
                if child:  # one seed a rung: its children see the same batches
                    self._submit(
                        executor, Job(child.architecture, steps, seed + rungs.index(steps))
                    )
                else:
                    reason = "every architecture of the space that it can afford has been tried"
            if not self._running and self.seconds < deadline:
                return reason or "the budget of children is spent"
            if not self._running or self.seconds >= (ends if history.leader else plan.seconds):
                return "the time is spent"
            self._collect(executor, plan.seconds)
            yield

    def _new_child(self, proposer: Proposer) -> Child | None:
        if not (proposal := proposer.next()):
            return None
        architecture = self.history.space.build(proposal.decisions)
        self.record(
            "proposed",
            id=(name := architecture_id(architecture)),
            **asdict(replace(proposal, running=len(self._running))),
            **asdict(pyramid_cost(architecture)),
            published=proposal.decisions == proposer.published,
            latency=round(self.history.timings.latency(architecture), 2),
            affordable=self.allowance.share(architecture) <= 1,
        )
        return self.history.children[name]

    def _submit(self, executor: Executor, job: Job) -> None:
        executor.submit(job)
        self._running.add(job.key)

    def _collect(self, executor: Executor, deadline: float) -> None:
        result = executor.next_result(min(1, max(0, deadline - self.seconds)))
        if (
            not result or result.key not in self._running
        ):  # a job may be run twice, never counted so
            return
        self._running.remove(result.key)
        self.record("finished", **asdict(result))
        self._snapshots.save_if_due()
        self._failures = self._failures + 1 if result.reward is None else 0
        if self._failures == MAX_FAILURES:
            self.record("stopped", reason=f"{MAX_FAILURES} children in a row failed")
            first = self.history.results[-MAX_FAILURES]
            raise GlyphnasError(f"{self.history.stopped}; the first with {first.cause}")

    def _unjudged(self) -> list[Key]:
        final = self.history.final
        return [key for key in final.keys if key not in self.history.judged] if final else []

    def _pace(self, executor: Executor) -> Pace:
        _, rewarding, judging = self.history.prepared["cache"]
        recent = self.history.results[-PACE_RESULTS:]
        return Pace.of(recent, judging / rewarding, executor.workers)
