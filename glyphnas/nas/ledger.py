"""Rewards from trainings of several lengths, put on one scale."""

import numpy as np
from numpy.typing import NDArray

from glyphnas.nas.jobs import Result
from glyphnas.search_space.space import Decisions

# Until promotions show otherwise, this much of a lead survives longer training.
USUAL_SLOPE = 0.6
USUAL_WEIGHT = 8 * 0.015**2  # as much evidence as eight children that differ by the seeds' noise


class Ledger:
    """The children that have a reward, in the order that they got their first."""

    def __init__(self) -> None:
        self.decisions: list[Decisions] = []
        self.rows: dict[str, int] = {}
        self.steps: list[int] = []  # of each one's longest training
        self._rungs: dict[int, dict[int, float]] = {}  # steps: row: reward

    def add(self, decisions: Decisions, result: Result) -> None:
        if result.reward is None:
            return
        row = self.rows.setdefault(result.id, len(self.rows))
        if row == len(self.decisions):
            self.decisions.append(decisions)
            self.steps.append(0)
        self.steps[row] = max(self.steps[row], result.steps)
        self._rungs.setdefault(result.steps, {})[row] = result.reward

    def values(self) -> NDArray[np.float64]:
        """Each child's reward after the longest training that any has had: seen, or else expected.

        From rung to rung, the promoted children give the line that carries the others along. So a
        lead in the screen counts only as far as such leads have lasted.
        """
        values = np.full(len(self.rows), np.nan)
        for _, rung in sorted(self._rungs.items()):
            rows, rewards = np.fromiter(rung, int), np.fromiter(rung.values(), float)
            if (known := ~np.isnan(values[rows])).any():
                before, after = values[rows][known], rewards[known]
                lead = before - before.mean()
                slope = (lead @ after + USUAL_WEIGHT * USUAL_SLOPE) / (lead @ lead + USUAL_WEIGHT)
                values = after.mean() + np.clip(slope, 0.1, 1) * (values - before.mean())
            values[rows] = rewards
        return values
