"""What a protocol finds in one picture, and the scores that sum it over many."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from glyphnas.data.records import Word

Pictures = Sequence[Sequence[Word]]

RESAMPLES, AT_ONCE = 2000, 50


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


def confidence(word: Word) -> float:
    """A detection without a score passes every threshold up to 1."""
    return 1.0 if word.score is None else word.score


@dataclass(frozen=True)
class Lead:
    """A difference in F, and how large one may be by chance."""

    difference: float
    noise: float

    @property
    def is_real(self) -> bool:
        return abs(self.difference) > self.noise

    def __str__(self) -> str:
        relation = "more than" if self.is_real else "within"
        return f"{abs(self.difference):.3f}, which is {relation} noise (±{self.noise:.3f})"


def f_interval(verdicts: Sequence[Verdict], level: float = 0.95) -> tuple[float, float]:
    """A percentile bootstrap interval on F, the same at every call."""
    scores = [verdict.score for verdict in verdicts]
    fs = _resampled([(s.matched, s.detections, s.truths, s.correct) for s in scores])
    low, high = np.quantile(fs, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


def difference_error(first: ArrayLike, second: ArrayLike) -> float:
    """The standard error of two detectors' difference in F, on the same pictures.

    Each has a row for each picture: its matches, detections and truths.
    """
    ours, theirs = (_resampled(np.asarray(counts)[:, [0, 1, 2, 0]]) for counts in (first, second))
    return float(np.std(np.subtract(ours, theirs)))


def _resampled(counts: ArrayLike) -> list[float]:
    """F of whole pictures drawn anew, since the words of one picture stand or fall together."""
    table, generator = np.asarray(counts, float), np.random.default_rng(0)
    size, sums = len(table), []
    for _ in range(RESAMPLES // AT_ONCE):
        draws = generator.integers(size, size=(AT_ONCE, size)) + size * np.arange(AT_ONCE)[:, None]
        times = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
        sums += (times @ table).tolist()
    return [Score(*row).f for row in sums]
