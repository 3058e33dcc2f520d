"""What a protocol finds in one picture, and the scores that sum it over many."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Score:
    """Counts of scored boxes: ignored regions, and the detections inside them, are left out.

    `matched` is the credit to recall. Only DetEval gives part credit, and gives precision another
    one, `correct`, which is otherwise the same number.
    """

    matched: float
    detections: int
    truths: int
    correct: float

    @property
    def precision(self) -> float:
        return self.correct / self.detections if self.detections else 0.0

    @property
    def recall(self) -> float:
        return self.matched / self.truths if self.truths else 0.0

    @property
    def f(self) -> float:
        precision, recall = self.precision, self.recall
        return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


@dataclass(frozen=True)
class Verdict:
    """One picture's score, with the indices of its missed truths and its false detections."""

    score: Score
    missed: tuple[int, ...]
    false: tuple[int, ...]
    dropped: tuple[int, ...]  # detections that lie in ignored regions


def total(verdicts: Iterable[Verdict]) -> Score:
    scores = [verdict.score for verdict in verdicts]
    return Score(
        matched=sum(score.matched for score in scores),
        detections=sum(score.detections for score in scores),
        truths=sum(score.truths for score in scores),
        correct=sum(score.correct for score in scores),
    )
