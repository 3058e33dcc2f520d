"""Where a search stands: what `search` and `show` return, and the report tells."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from glyphnas.nas.history import Child, History
from glyphnas.nas.jobs import Result
from glyphnas.nas.verdict import Verdict, judge_search

ROLES = {"uniform": "uniform sample", "known": "starting point"}


@dataclass(frozen=True)
class Standings:
    history: History
    folder: Path

    @cached_property
    def ranking(self) -> list[tuple[Child, float]]:
        return self.history.ranking()

    @cached_property
    def finalists(self) -> list[tuple[Child, float]]:
        """Best first, each with its mean F in the final."""
        scores = self.history.final_scores().items()
        return sorted(((self.history.children[n], f) for n, f in scores), key=lambda pair: -pair[1])

    @cached_property
    def front(self) -> list[tuple[Child, float]]:
        """The children that no faster one matches, fastest first, by predicted latency."""
        front: list[tuple[Child, float]] = []
        for child, value in sorted(self.ranking, key=lambda pair: (pair[0].latency, -pair[1])):
            if not front or value > front[-1][1]:
                front.append((child, value))
        return front

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.history.results if result.reward is None]

    @property
    def idle_share(self) -> float:
        """The share of the workers' time, between their first job and their last, spent waiting."""
        waited = sum(result.waited for result in self.history.results)
        return waited / (waited + sum(result.seconds for result in self.history.results) or 1)

    @cached_property
    def leads(self) -> Verdict:
        return judge_search(self.history)

    @property
    def verdict(self) -> str:
        if not (best := self.history.best()):
            return "No child has a reward yet."
        winner, f = best
        name = "the published NAS-FPN" if winner.published else winner.id
        if not self.finalists:
            return (
                f"The best so far is {name}, with F {f:.3f} after {winner.longest.steps} steps; "
                "until the final has judged it, its lead may be luck."
            )
        clauses = filter(None, [self._against_published(winner), self._against_random()])
        return f"The winner is {name}, with F {f:.3f} in the final: {'; '.join(clauses)}."

    @property
    def caveat(self) -> str:
        kinds = sorted({result.hardware for result in self.history.results} - {""})
        return f"Rewards came from {' and '.join(kinds)}, and may not be comparable." * (
            len(kinds) > 1
        )

    def to_json(self) -> dict[str, Any]:
        history, best, final = self.history, self.history.best(), self.history.final
        return {
            "children": [_child_to_json(child) for child in history.screened],
            "best": best and {"id": best[0].id, "f": best[1]},
            "published": history.published and history.published.id,
            "finalists": [
                {"id": child.id, "f": f, "latency_ms": final and final.latencies[child.id]}
                for child, f in self.finalists
            ],
            "pareto": [
                {"id": c.id, "f": value, "latency_ms": c.latency} for c, value in self.front
            ],
            "verdict": self.verdict,
            **asdict(self.leads),
            "comparable": not self.caveat,
            "seconds": history.seconds,
            "idle_share": self.idle_share,
            "stopped": history.stopped or None,
        }

    def _against_published(self, winner: Child) -> str:
        if not (lead := self.leads.over_published):
            return ""
        if winner.published:
            return f"no child beat it, the best trailing by {lead}"
        if lead.difference <= 0:
            return f"it trails the published NAS-FPN, which is over the limits, by {lead}"
        return f"it beat the published NAS-FPN by {lead}"

    def _against_random(self) -> str:
        if self.history.began["settings"]["strategy"] == "random":
            return "this was a random search"
        if not (lead := self.leads.over_random):
            return "there were too few children to compare with random search"
        if lead.difference <= 0:
            return f"the search did no better than random search, trailing it by {lead}"
        return f"the search beat random search by {lead}"


def role(child: Child) -> str:
    return "published NAS-FPN" if child.published else ROLES.get(child.proposal.origin, "")


def _child_to_json(child: Child) -> dict[str, Any]:
    first = child.results[0]
    return {
        "id": child.id,
        "status": "failed" if first.reward is None else "done",
        "reward": first.reward,
        "seconds": first.seconds,
        "steps": first.steps,
        "cause": first.cause or None,
        "origin": child.proposal.origin,
        "promotions": [{"steps": r.steps, "reward": r.reward} for r in child.results[1:]],
        "parameters": child.parameters,
        "flops": child.flops,
        "latency_ms": child.latency,
    }
