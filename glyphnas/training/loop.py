"""The one training loop: children, shared weights and full models all go through it."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from torch import Tensor, nn

from glyphnas.errors import GlyphnasError
from glyphnas.training.hardware import Hardware
from glyphnas.training.replay import Replayed
from glyphnas.training.schedule import Schedule
from glyphnas.training.team import Team


class DivergedError(GlyphnasError):
    """The loss stopped being a number."""


class Batch(NamedTuple):
    inputs: Any  # whatever the network takes, already on its device
    targets: Sequence[Tensor]


class Step(NamedTuple):
    """How far a run has come."""

    steps: int = 0
    seconds: float = 0
    loss: float = 0


@dataclass(frozen=True)
class Budget:
    """Training ends at whichever comes first, and the schedule is fitted to that."""

    steps: float = math.inf
    seconds: float = math.inf

    def spent(self, step: Step) -> float:
        return max(step.steps / self.steps, step.seconds / self.seconds)


class Learner:
    """A network with its loss and its optimiser."""

    def __init__(
        self,
        network: nn.Module,
        loss: Callable[[Sequence[Tensor], Sequence[Tensor]], Tensor],
        schedule: Schedule,
        hardware: Hardware,
        team: Team | None = None,
    ) -> None:
        self.network, self.optimizer = network, schedule.make_optimizer(network)
        self._loss, self._schedule, self._learning = loss, schedule, hardware.learning(network)
        self._team = team or Team()
        self._forward = self._team.forward(network)

    def fit(
        self,
        batch_at: Callable[[int], Batch],
        budget: Budget,
        start: Step | None = None,
        steady: bool = False,
    ) -> Iterator[Step]:
        """Train until the budget is spent, and yield after every update.

        If every step is the same work on other values, it is `steady`, and a GPU replays it.
        """
        update = Replayed(self._update, 1) if steady and self._team.size == 1 else self._update
        step = start or Step()
        began = time.monotonic() - step.seconds
        self.network.train()
        while (spent := self._team.agree(budget.spent(step))) < 1:
            for group in self.optimizer.param_groups:
                group["lr"].fill_(group["peak"] * self._schedule.factor(spent))
            if not math.isfinite(loss := update(*batch_at(step.steps)).item()):
                raise DivergedError(f"the loss is {loss} at step {step.steps + 1}")
            step = Step(step.steps + 1, time.monotonic() - began, loss)
            yield step

    def _update(self, inputs: Any, targets: Sequence[Tensor]) -> Tensor:
        self.optimizer.zero_grad()
        with self._learning():
            maps = self._forward(inputs)
        loss = self._loss(maps, targets)
        loss.backward()
        self.optimizer.step()
        return loss.detach()
