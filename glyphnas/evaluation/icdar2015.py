"""The ICDAR 2015 protocol, which MSRA-TD500 and MLT share.

A detection of which more than half lies in one ignored region is dropped. Then each truth, in file
order, takes the first free detection with an IoU over 0.5. Counts are summed over all pictures.
"""

from collections.abc import Sequence

import numpy as np

from glyphnas.data.records import Word
from glyphnas.evaluation.curve import Curve
from glyphnas.evaluation.scores import Pictures, Score, Verdict, confidence, total
from glyphnas.geometry.overlap import Shapes

MATCH_IOU = 0.5
IGNORED_SHARE = 0.5


class _Matching:
    """One picture's matches, kept right as its detections are added in any order.

    Truths and detections both prefer the earlier partner, so the official pass in file order
    gives their one stable matching. A newcomer therefore only sets off a chain of displacements
    (Gale and Shapley), and a whole curve costs about as much as one score.
    """

    def __init__(self, truths: Sequence[Word], detections: Sequence[Word]) -> None:
        self.dropped: set[int] = set()
        self.partners: dict[int, int] = {}  # truth: detection
        self._choices: dict[int, list[int]] = {}  # detection: truths not yet tried, last first
        if not truths or not detections:
            return
        wanted = Shapes([word.polygon for word in truths])
        found = Shapes([word.polygon for word in detections])
        t, d = wanted.near(found)
        ignored = np.array([word.ignored for word in truths])[t]
        both = wanted.areas[t] + found.areas[d]
        needed = np.where(ignored, IGNORED_SHARE * found.areas[d], both / (1 + 1 / MATCH_IOU))
        possible = wanted.most_shared(found, t, d) >= needed * (1 - 1e-9)
        t, d, ignored, both = t[possible], d[possible], ignored[possible], both[possible]
        shared = wanted.shared(found, t, d)
        self.dropped = set(d[ignored & (shared > IGNORED_SHARE * found.areas[d])].tolist())
        close = ~ignored & (shared > MATCH_IOU * (both - shared))
        for truth, index in sorted(zip(t[close].tolist(), d[close].tolist(), strict=True))[::-1]:
            if index not in self.dropped:
                self._choices.setdefault(index, []).append(truth)

    def add(self, detection: int) -> bool:
        """Whether there is one more match with this detection than without."""
        while self._choices.get(detection):
            truth = self._choices[detection].pop()
            if truth not in self.partners:
                self.partners[truth] = detection
                return True
            if detection < self.partners[truth]:
                self.partners[truth], detection = detection, self.partners[truth]
        return False


def judge(truths: Sequence[Word], detections: Sequence[Word]) -> Verdict:
    """One picture's verdict."""
    matching = _Matching(truths, detections)
    matched = sum(matching.add(index) for index in range(len(detections)))
    scored = [index for index, word in enumerate(truths) if not word.ignored]
    excused = matching.dropped | set(matching.partners.values())
    return Verdict(
        Score(matched, len(detections) - len(matching.dropped), len(scored), matched),
        missed=tuple(index for index in scored if index not in matching.partners),
        false=tuple(index for index in range(len(detections)) if index not in excused),
        dropped=tuple(sorted(matching.dropped)),
    )


def score(truths: Pictures, detections: Pictures) -> Score:
    """The official score of all the detections, picture by picture."""
    return total(judge(*picture) for picture in zip(truths, detections, strict=True))


def curve(truths: Pictures, detections: Pictures) -> Curve:
    """The official counts at every threshold."""
    scores: list[float] = []
    matches: list[bool] = []
    counted: list[bool] = []
    for wanted, found in zip(truths, detections, strict=True):
        matching = _Matching(wanted, found)
        own = [confidence(word) for word in found]
        for index in sorted(range(len(found)), key=own.__getitem__, reverse=True):
            scores.append(own[index])
            matches.append(matching.add(index))
            counted.append(index not in matching.dropped)
    scored = sum(not word.ignored for words in truths for word in words)
    return Curve.from_steps(scores, matches, counted, scored)


def best_threshold(truths: Pictures, detections: Pictures) -> tuple[float, Score]:
    """The threshold on `Word.score` (keep those that reach it) with the best F, and its score."""
    return curve(truths, detections).best()
