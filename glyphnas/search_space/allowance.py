"""Which pyramids a search can afford."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from random import Random

from glyphnas.errors import InputError
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.cost import pyramid_cost
from glyphnas.search_space.latency import Timings
from glyphnas.search_space.space import Decisions, Space

DESCENTS = 3


@dataclass(frozen=True)
class Allowance:
    """`latency` is the whole detector's, in milliseconds. The space holds the limit on FLOPs."""

    space: Space
    timings: Timings
    latency: float | None = None

    def share(self, architecture: Architecture) -> float:
        """How much of it the pyramid takes: over 1 is too much."""
        flops = pyramid_cost(architecture).flops / (self.space.max_flops or math.inf)
        return max(flops, self.timings.latency(architecture) / self.latency if self.latency else 0)

    @cached_property
    def cheapest(self) -> Decisions:
        """Refuses limits that not even this pyramid meets."""
        decisions = _descend(self.space, self.share)
        if self.share(architecture := self.space.build(decisions)) > 1:
            raise InputError(
                "no pyramid of the space is within the limits: the cheapest has "
                f"{pyramid_cost(architecture).flops:.3g} FLOPs, and with it the detector takes "
                f"{self.timings.latency(architecture):.1f} ms, {self.timings.backbone:.1f} of "
                "them in the backbone; raise --max-flops or --max-latency, or try --recipe fast"
            )
        return decisions


def _descend(space: Space, cost: Callable[[Architecture], float]) -> Decisions:
    random = Random(0)
    best = space.sample(random)
    for position in list(range(space.length)) * DESCENTS:
        tries = [space.change(best, position, c, random) for c in space.choices(best[:position])]
        best = min([best, *tries], key=lambda decisions: cost(space.build(decisions)))
    return best
