"""The LSTM controller, trained by REINFORCE."""

from collections import deque
from random import Random

import torch

from glyphnas.nas.controller import Controller
from glyphnas.nas.jobs import Result
from glyphnas.nas.strategy import Proposal
from glyphnas.search_space.space import Space

BATCH = 8  # the paper's m
BASELINE_CHILDREN = 32
RATE = 0.02
ENTROPY_WEIGHT = 0.05


class Reinforce:
    """NEAST's eq. 2 to 4, with a baseline, normalised advantages and an entropy term.

    An update happens whenever m results have come in, and sampling never waits for it. A result
    may thus come from an older policy, and is weighted by a truncated importance ratio.
    """

    def __init__(self, space: Space, seed: int) -> None:
        torch.manual_seed(seed)
        self._controller = Controller(space)
        self._optimizer = torch.optim.Adam(self._controller.parameters(), lr=RATE)
        self._batch: list[tuple[Proposal, float]] = []
        self._recent: deque[float] = deque(maxlen=BASELINE_CHILDREN)

    def ask(self, random: Random) -> Proposal:
        return Proposal(*self._controller.sample(random))

    def tell(self, proposal: Proposal, result: Result) -> None:
        """A failure says nothing sure about its pyramid, so it teaches nothing."""
        if result.reward is None or proposal.log_probability is None:
            return
        self._recent.append(result.reward)
        self._batch.append((proposal, result.reward))
        if len(self._batch) == BATCH:
            self._update()
            self._batch.clear()

    def _update(self) -> None:
        recent = torch.tensor(self._recent)
        reward = torch.tensor([reward for _, reward in self._batch])
        advantage = (reward - recent.mean()) / (recent.std() + 1e-6)
        log_p, entropy = self._controller([proposal.decisions for proposal, _ in self._batch])
        log_p_then = torch.tensor([proposal.log_probability for proposal, _ in self._batch])
        ratio = (log_p.detach() - log_p_then).exp().clamp(max=1)
        objective = ratio * advantage * log_p + ENTROPY_WEIGHT * entropy
        self._optimizer.zero_grad()
        (-objective.mean()).backward()
        self._optimizer.step()
