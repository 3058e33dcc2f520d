"""How well a cheap reward ranks architectures, against their scores in full training."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean, stdev, variance

import numpy as np
from numpy.typing import ArrayLike

ENOUGH = 0.7
RESAMPLES = 2000


@dataclass(frozen=True)
class Agreement:
    """Kendall's τ for one seed, as a search has; its 95% interval; and the reward's seed noise."""

    tau: float
    interval: tuple[float, float]
    noise: float


def kendall_tau(first: ArrayLike, second: ArrayLike) -> float:
    """τ-b, which allows for ties. It is 0 where either side is all ties."""
    ours, theirs = (np.sign(np.subtract.outer(x, x)) for x in map(np.asarray, (first, second)))
    return float((ours * theirs).sum() / (math.sqrt((ours**2).sum() * (theirs**2).sum()) or 1))


def seed_noise(repeats: Sequence[Sequence[float]]) -> float:
    """The standard deviation between seeds, pooled over architectures."""
    return math.sqrt(mean(map(variance, repeats)))


def measure_agreement(rewards: Sequence[Sequence[float]], truth: Sequence[float]) -> Agreement:
    """`rewards` has a row an architecture and a column a seed. τ is the mean over seeds."""
    table, scores = np.array(rewards), np.array(truth)

    def tau(rows: ArrayLike) -> float:
        return mean(kendall_tau(column, scores[rows]) for column in table[rows].T)  # type: ignore[index]

    draws = np.random.default_rng(0).integers(len(scores), size=(RESAMPLES, len(scores)))
    low, high = np.quantile(list(map(tau, draws)), [0.025, 0.975])
    return Agreement(tau(np.arange(len(scores))), (float(low), float(high)), seed_noise(rewards))


def advise(
    agreements: Mapping[str, Agreement], picking: str, truth: Sequence[float], noise: float
) -> str:
    """What to change. `agreements` go from the cheapest reward on, and `picking` names one."""
    chosen, spread = agreements[picking], stdev(truth)
    if spread < 1.5 * noise or not spread:
        return (
            f"In full training these pyramids differ by {spread:.3f}, hardly more than seeds do "
            f"({noise:.3f}), so no reward can rank them. Give the audit more --steps or more "
            "validation pictures; if that changes nothing, search for speed with --max-latency."
        )
    if chosen.tau >= ENOUGH:
        cheapest = next(name for name, each in agreements.items() if each.tau >= ENOUGH)
        if cheapest == picking:
            return "The reward ranks pyramids as full training does. Keep the rungs."
        return f"The reward is true, and already so at {cheapest}: --rungs could end there."
    if chosen.interval[1] >= ENOUGH:
        return "The interval is too wide to tell. Run the audit again with more --architectures."
    if agreements[list(agreements)[-1]].tau > chosen.tau + 0.1:
        return "The final ranks pyramids better than the rungs do. Make the last of --rungs longer."
    return (
        "Even long training on frozen features ranks pyramids otherwise than full training. Try "
        "another --backbone, and train several finalists in full before you choose."
    )
