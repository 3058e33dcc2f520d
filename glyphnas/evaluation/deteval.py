"""DetEval (Wolf and Jolion), as ICDAR 2013 applies it.

Boxes are upright, and both end pixels count in every width and height. A word may be found in
pieces, and several words by one box.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from glyphnas.data.records import Word
from glyphnas.evaluation.curve import Curve
from glyphnas.evaluation.scores import Pictures, Score, Verdict, confidence, total

TRUTH_SHARE = 0.8  # r: how much of a truth must be covered
DETECTION_SHARE = 0.4  # p: how much of a detection must be text
SPLIT_CREDIT = 0.8
CURVE_POINTS = 50


class _Overlaps:
    """The shares (r, p) of each truth and detection that touch."""

    def __init__(self, truths: Sequence[Word], detections: Sequence[Word]) -> None:
        self.ignored = [word.ignored for word in truths]
        self.wanted, self.found = _boxes(truths), _boxes(detections)
        t, d = shapely.STRtree(shapely.box(*self.found.T)).query(shapely.box(*self.wanted.T))
        a, b = self.wanted[t], self.found[d]
        shared = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).prod(axis=1)
        r, p = (shared / (box[:, 2:] - box[:, :2]).prod(axis=1) for box in (a, b))
        pairs = sorted(zip(t.tolist(), d.tolist(), r.tolist(), p.tolist(), strict=True))
        self.shares = {(t, d): (r, p) for t, d, r, p in pairs if r > 0}

    def _are_centred(self, truth: int, detection: int) -> bool:
        a, b = self.wanted[truth], self.found[detection]
        distance = np.hypot(*(a[:2] + a[2:] - b[:2] - b[2:])) / 2
        return bool(distance < (np.hypot(*(a[2:] - a[:2])) + np.hypot(*(b[2:] - b[:2]))) / 2)

    def judge(self, kept: Sequence[int]) -> Verdict:
        """The verdict on these detections alone."""
        present = set(kept)
        shares = {pair: rp for pair, rp in self.shares.items() if pair[1] in present}
        dropped = {
            d for (t, d), (_, p) in shares.items() if self.ignored[t] and p > DETECTION_SHARE
        }
        pieces: dict[int, list[int]] = defaultdict(list)  # truth: the detections that touch it
        words: dict[int, list[int]] = defaultdict(list)  # and the reverse
        for t, d in shares:
            if not self.ignored[t] and d not in dropped:
                pieces[t].append(d)
                words[d].append(t)
        free_truths = {t for t, ignored in enumerate(self.ignored) if not ignored}
        free = present - dropped
        counts = len(free), len(free_truths)
        matched = correct = 0.0

        def match(truths: list[int], detections: list[int], credit: float = 1.0) -> None:
            nonlocal matched, correct
            free_truths.difference_update(truths)
            free.difference_update(detections)
            matched += credit * len(truths)
            correct += credit * len(detections)

        for t, (d, *others) in pieces.items():
            r, p = shares[t, d]
            alone = not others and len(words[d]) == 1
            if alone and r >= TRUTH_SHARE and p >= DETECTION_SHARE and self._are_centred(t, d):
                match([t], [d])
        for t, touching in pieces.items():
            parts = [d for d in touching if d in free and shares[t, d][1] >= DETECTION_SHARE]
            if len(touching) > 1 and round(sum(shares[t, d][0] for d in parts), 4) >= TRUTH_SHARE:
                match([t], parts, SPLIT_CREDIT if len(parts) > 1 else 1.0)
        for d in sorted(free & words.keys()):
            parts = [t for t in words[d] if t in free_truths and shares[t, d][0] >= TRUTH_SHARE]
            covered = round(sum(shares[t, d][1] for t in parts), 4)
            if len(words[d]) > 1 and covered >= DETECTION_SHARE:
                match(parts, [d])
        return Verdict(
            Score(matched, *counts, correct),
            missed=tuple(sorted(free_truths)),
            false=tuple(sorted(free)),
            dropped=tuple(sorted(dropped)),
        )


def _boxes(words: Sequence[Word]) -> NDArray[np.float64]:
    """(N, 4) left, top, right, bottom, with the last pixel inside the box."""
    boxes = [(*word.polygon.min(axis=0), *(word.polygon.max(axis=0) + 1)) for word in words]
    return np.array(boxes, dtype=np.float64).reshape(-1, 4)


def judge(truths: Sequence[Word], detections: Sequence[Word]) -> Verdict:
    """One picture's verdict."""
    return _Overlaps(truths, detections).judge(range(len(detections)))


def curve(truths: Pictures, detections: Pictures) -> Curve:
    """The counts at up to CURVE_POINTS thresholds, spread evenly over the detections.

    One more detection can undo a match here, so each threshold is scored afresh.
    """
    scores = [np.array([confidence(word) for word in found]) for found in detections]
    every = np.concatenate([[], *scores])
    shares = np.linspace(0, 1, CURVE_POINTS)
    thresholds = np.unique(np.quantile(every, shares, method="lower") if len(every) else [])[::-1]
    verdicts: list[list[Verdict]] = [[] for _ in thresholds]
    for wanted, found, own in zip(truths, detections, scores, strict=True):
        overlaps = _Overlaps(wanted, found)
        by_count: dict[int, Verdict] = {}
        for threshold, column in zip(thresholds, verdicts, strict=True):
            kept = np.flatnonzero(own >= threshold).tolist()
            if len(kept) not in by_count:
                by_count[len(kept)] = overlaps.judge(kept)
            column.append(by_count[len(kept)])
    totals = [total(column) for column in verdicts]
    return Curve(
        thresholds,
        matched=np.array([score.matched for score in totals]),
        detections=np.array([score.detections for score in totals]),
        truths=sum(not word.ignored for words in truths for word in words),
        correct=np.array([score.correct for score in totals]),
    )
