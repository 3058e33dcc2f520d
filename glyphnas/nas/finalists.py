"""Who enters the final."""

import math
from collections.abc import Callable, Sequence
from random import Random

from glyphnas.nas.history import Final, History
from glyphnas.nas.plan import FinalSize
from glyphnas.search_space.architecture import Architecture

Measure = Callable[[Sequence[Architecture]], Sequence[float]]  # the whole detector's milliseconds


def choose_final(
    history: History,
    size: FinalSize,
    max_latency: float | None,
    measure: Measure,
    limits: list[float | None],
) -> Final:
    """The published pyramid, the best uniform sample, and the best of the others.

    One whose measured latency is over the limit makes way for the next, if there is a next.
    """
    ranked = [child for child, _ in history.ranking() if not child.published]
    references = [history.published] if history.published else []
    references += [child for child in ranked if child.proposal.origin == "uniform"][:1]
    room = size.finalists - len(references)
    others = [child for child in ranked if child not in references]
    timed = references + others[: room * (3 if max_latency else 1)]
    latencies = dict(
        zip((c.id for c in timed), measure([c.architecture for c in timed]), strict=True)
    )
    affordable = [child.id for child in timed if child.affordable]
    quick = [name for name in affordable if latencies[name] <= (max_latency or math.inf)]
    others = sorted(timed[len(references) :], key=lambda child: child.id not in quick)
    names = [child.id for child in references + others[:room]]
    eligible = [name for name in names if name in (quick or affordable)]
    # Far from the seeds of the rungs, which count up from the search's own.
    seeds = Random(f"final {history.began['settings']['seed']}").sample(range(2**31), size.seeds)
    return Final({name: latencies[name] for name in names}, eligible, size.steps, seeds, limits)
