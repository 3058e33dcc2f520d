"""A search's budget, and how much of it goes to the final."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glyphnas.nas.jobs import Result

FINAL_SHARE = 0.2
# From this budget on (20 minutes, less the closing), the final takes more before it is shortened.
AMPLE_SECONDS, AMPLE_SHARE = 1150, 0.6
SHAPES = (4, 1), (4, 2), (5, 2), (6, 2), (6, 3), (8, 3), (12, 3)  # finalists and seeds
FEWEST_STEPS = 150  # a shorter final would say less than the rungs
MARGIN, PAUSE_SECONDS = 1.12, 3  # for a machine that slows down, and for timing the finalists


class Pace(NamedTuple):
    """A slowish job's seconds for each step and for scoring in the final, and the jobs at once."""

    step: float
    scoring: float
    workers: int

    @classmethod
    def of(cls, results: Sequence[Result], more_pictures: float, workers: int) -> Pace:
        """Promoted children give it, if there are any: a screen's steps train fewer layers."""
        done = [r for r in results if r.reward is not None and not r.final]
        if not done:
            return cls(0, 0, workers)
        briefest = min(r.steps for r in done)
        done = [r for r in done if r.steps > briefest] or done
        steps = sorted((r.seconds - r.scoring) / r.steps for r in done)
        scoring = sorted(r.scoring for r in done)
        return cls(steps[len(done) * 2 // 3], more_pictures * scoring[len(done) // 2], workers)

    def seconds(self, jobs: int, steps: int) -> float:
        return math.ceil(jobs / self.workers) * (steps * self.step + self.scoring)


class FinalSize(NamedTuple):
    finalists: int
    seeds: int
    steps: int


@dataclass(frozen=True)
class Plan:
    children: float = math.inf
    seconds: float = math.inf
    final_steps: int = 2000

    @property
    def limits(self) -> list[float | None]:
        """As the journal holds them."""
        values = self.children, self.seconds, self.final_steps
        return [None if value == math.inf else value for value in values]

    def screening_ends(self, pace: Pace) -> float:
        if self.seconds == math.inf:
            return math.inf
        finalists, seeds, steps = self._fitting(self._allotted(self.seconds, pace), pace)
        return self.seconds - MARGIN * pace.seconds(finalists * seeds, steps) - PAUSE_SECONDS

    def final_size(self, now: float, pace: Pace, punctual: bool) -> FinalSize:
        """In proportion to the search so far. If `punctual`, it also ends within the budget."""
        seconds = self._allotted(min(self.seconds, now / (1 - MARGIN * FINAL_SHARE)), pace)
        return self._fitting(min(seconds, self.seconds - now) if punctual else seconds, pace)

    def _allotted(self, whole: float, pace: Pace) -> float:
        most = self.seconds * (AMPLE_SHARE if self.seconds >= AMPLE_SECONDS else FINAL_SHARE)
        return max(FINAL_SHARE * whole, min(most, pace.seconds(SHAPES[0][0], self.final_steps)))

    def _fitting(self, seconds: float, pace: Pace) -> FinalSize:
        for finalists, seeds in reversed(SHAPES):
            if pace.seconds(finalists * seeds, self.final_steps) <= seconds:
                return FinalSize(finalists, seeds, self.final_steps)
        each = seconds / math.ceil(finalists / pace.workers) - pace.scoring
        steps = max(FEWEST_STEPS, int(each / max(pace.step, 1e-9)))
        return FinalSize(finalists, seeds, min(steps, self.final_steps))
