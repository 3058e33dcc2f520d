"""The interface between the search loop and whatever chooses architectures."""

from dataclasses import dataclass
from random import Random
from typing import Protocol

from glyphnas.nas.jobs import Result
from glyphnas.search_space.space import Decisions


@dataclass(frozen=True)
class Proposal:
    """`log_probability` and `entropy` are the policy's; None where no policy drew the decisions."""

    decisions: Decisions
    log_probability: float | None = None
    entropy: float | None = None


class Strategy(Protocol):
    """Proposes architectures and learns from their results, which arrive in any order.

    Its state depends only on its seed and on what it was told, so replaying a journal restores it.
    """

    def ask(self, random: Random) -> Proposal:
        """The next decisions, drawn with `random` alone. It never waits for a result."""

    def tell(self, proposal: Proposal, result: Result) -> None:
        """Record a finished or failed child. A repeated architecture is told its earlier result."""
