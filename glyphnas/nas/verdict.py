"""Did the search beat the published pyramid and random search, and by more than noise?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, mean, variance

import numpy as np

from glyphnas.evaluation.scores import Lead, difference_error
from glyphnas.nas.history import History
from glyphnas.nas.jobs import Result

FEWEST_UNIFORM = 4


@dataclass(frozen=True)
class Verdict:
    """The leads in F of the search's best finalist. None where the final allows no comparison."""

    over_published: Lead | None = None
    over_random: Lead | None = None


def judge_search(history: History) -> Verdict:
    """Random search gets the search's budget: its finalist is credited with what more samples give.

    Noise is two-sided at 95%, widened because the best of several finalists was picked.
    """
    rounds, scores = history.rounds(), history.final_scores()
    finalists = [history.children[name] for name in rounds]
    own = [child for child in finalists if not child.published]
    uniform = [child for child in own if child.proposal.origin == "uniform"]
    guided = [child for child in own if child not in uniform]
    spreads = [variance(r.reward or 0 for r in rs) for rs in rounds.values() if len(rs) > 1]
    z = NormalDist().inv_cdf(1 - 0.025 / max(1, len(own)))

    def lead(candidates: Sequence[str], rival: str, credit: float = 0) -> Lead:
        best = max(candidates, key=scores.__getitem__)
        by_pictures = difference_error(_counts(rounds[best]), _counts(rounds[rival]))
        by_seeds = math.sqrt(2 * mean(spreads) / len(rounds[best])) if spreads else 0
        return Lead(scores[best] - scores[rival] - credit, z * max(by_pictures, by_seeds))

    over_published = over_random = None
    if own and history.published in finalists and history.published:
        over_published = lead([child.id for child in own], history.published.id)
    sampled = [
        child.reward
        for child in history.screened
        if child.proposal.origin == "uniform" and child.reward is not None
    ]
    if guided and uniform and len(sampled) >= FEWEST_UNIFORM:
        credit = _gain_from_more(sampled, len(history.screened))
        rival = max((child.id for child in uniform), key=scores.__getitem__)
        over_random = lead([child.id for child in guided], rival, credit)
    return Verdict(over_published, over_random)


def _counts(results: Sequence[Result]) -> np.ndarray:
    return np.sum([result.counts for result in results], axis=0)


def _gain_from_more(rewards: Sequence[float], count: int) -> float:
    """How much better the best of `count` would be than the best of these, were their upper half
    normal. It takes all of a lead in the screen to last, which flatters random search.
    """
    middle, high = np.quantile(rewards, [0.5, NormalDist().cdf(1)])
    best_of = [NormalDist().inv_cdf((n - 0.375) / (n + 0.25)) for n in (len(rewards), count)]
    return float((high - middle) * (best_of[1] - best_of[0]))
