"""The interface between the search loop and whatever chooses architectures."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Literal

from glyphnas.nas.jobs import Result
from glyphnas.search_space.space import Decisions, Space

if TYPE_CHECKING:
    from torch import Tensor

Wanted = Callable[[Decisions], bool]
# `known` ones start a strategy off. A `baseline` is only there to be compared with.
Origin = Literal["strategy", "uniform", "known", "baseline"]


@dataclass(frozen=True, slots=True)
class Proposal:
    """`log_probability` and `entropy` are the policy's; None where no policy drew the decisions.

    The search adds `running`: how many jobs were out at the time, and so how stale it will be.
    """

    decisions: Decisions
    origin: Origin = "strategy"
    log_probability: float | None = None
    entropy: float | None = None
    running: int = 0


class Strategy(ABC):
    """Proposes architectures and learns from their results, which arrive in any order.

    Its state depends only on how it was made and what it was told, so replaying a journal restores
    it. `known` are good pyramids to start near.
    """

    def __init__(self, space: Space, seed: int, known: Sequence[Decisions] = ()) -> None:
        self.space, self.seed, self.known = space, seed, known

    @abstractmethod
    def ask(self, random: Random, wanted: Wanted) -> Proposal | None:
        """Decisions that are `wanted`, being new and affordable; None if it finds none.

        It never waits for a result.
        """

    @abstractmethod
    def tell(self, proposal: Proposal, result: Result) -> None:
        """Record a finished or failed job. A promoted child is told of once more for each rung."""

    def snapshot(self) -> dict[str, Tensor]:
        """Whatever is slow to learn again."""
        return {}

    def restore(self, snapshot: dict[str, Tensor]) -> None:  # noqa: B027
        """Called first. It is then told everything, and can skip what the snapshot has learned."""
