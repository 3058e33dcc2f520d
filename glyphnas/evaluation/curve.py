"""Precision and recall at every score threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glyphnas.evaluation.scores import Score


@dataclass(frozen=True, eq=False)
class Curve:
    """For each distinct score, highest first, the counts of the detections at or above it."""

    scores: NDArray[np.float64]
    matched: NDArray[np.number]
    detections: NDArray[np.number]
    truths: int
    correct: NDArray[np.number]

    @classmethod
    def from_steps(
        cls, scores: ArrayLike, matches: ArrayLike, counted: ArrayLike, truths: int
    ) -> Curve:
        """From what each detection adds to the matches, and to the count of detections."""
        falling, level = np.unique(-np.asarray(scores, dtype=np.float64), return_inverse=True)
        matched, detections = (
            np.bincount(level, np.asarray(steps), len(falling)).cumsum().astype(np.int64)
            for steps in (matches, counted)
        )
        return cls(-falling, matched, detections, truths, matched)

    @property
    def precision(self) -> NDArray[np.float64]:
        return self.correct.astype(np.float64) / self.detections.astype(np.float64).clip(min=1)

    @property
    def recall(self) -> NDArray[np.float64]:
        return self.matched.astype(np.float64) / max(self.truths, 1)

    @property
    def average_precision(self) -> float:
        """The sum of precision over the steps of recall, without interpolation."""
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    def best(self) -> tuple[float, Score]:
        """The threshold with the highest F, and the score there.

        It lies midway to the next lower score, where a small shift of the scores changes least.
        If every detection is worth keeping, so is any that is more likely text than not.
        """
        if not len(self.scores):
            return 0.5, Score(0, 0, self.truths, 0)
        precision, recall = self.precision, self.recall
        index = int(np.argmax(precision * recall / np.maximum(precision + recall, 1e-12)))
        threshold = float(self.scores[index : index + 2].mean())
        threshold = min(threshold, 0.5) if index == len(self.scores) - 1 else threshold
        matched, correct = self.matched[index].item(), self.correct[index].item()
        return threshold, Score(matched, int(self.detections[index]), self.truths, correct)
