"""Where a search stands: what `search` and `show` return, and the report tells."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glyphnas.nas.history import Child, History
from glyphnas.search_space.cost import pyramid_cost


@dataclass(frozen=True)
class Standings:
    history: History
    folder: Path

    @property
    def ranking(self) -> list[Child]:
        """The children that have a reward, best first."""
        done = [child for child in self.history.finished if child.reward is not None]
        return sorted(done, key=lambda child: -(child.reward or 0))

    @property
    def failed(self) -> list[Child]:
        return [child for child in self.history.finished if child.reward is None]

    @property
    def idle_share(self) -> float:
        """The share of the workers' time, between their first job and their last, spent waiting."""
        results = [child.result for child in self.history.finished if child.result]
        waited = sum(result.waited for result in results)
        return waited / (waited + sum(result.seconds for result in results) or 1)

    @property
    def verdict(self) -> str:
        best, published = self.history.best, self.history.published
        if best is None:
            return "No child has a reward yet."
        if best is published:
            return f"No child beat the published NAS-FPN, whose reward is F {best.reward:.3f}."
        text = f"The best child, {best.id}, has a reward of F {best.reward:.3f}"
        if published and published.reward is not None:
            text += f", against {published.reward:.3f} for the published NAS-FPN"
        return (
            f"{text}. That is the luckiest of {len(self.ranking)} short runs, "
            "so a lead may not survive full training."
        )

    def to_json(self) -> dict[str, Any]:
        history = self.history
        best, published = history.best, history.published
        return {
            "children": [child_to_json(child) for child in history.finished],
            "best": best and {"id": best.id, "f": best.reward},
            "published": published and {"id": published.id, "f": published.reward},
            "seconds": history.seconds,
            "idle_share": self.idle_share,
            "stopped": history.stopped or None,
        }


def child_to_json(child: Child) -> dict[str, Any]:
    assert child.result
    cost = pyramid_cost(child.architecture)
    return {
        "id": child.id,
        "status": "failed" if child.reward is None else "done",
        "reward": child.reward,
        "seconds": child.result.seconds,
        "steps": child.result.steps,
        "cause": child.result.cause or None,
        "parameters": cost.parameters,
        "flops": cost.flops,
    }
