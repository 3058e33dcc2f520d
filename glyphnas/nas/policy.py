"""What REINFORCE and PPO share: a controller that makes the most of few children."""

from abc import abstractmethod
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from glyphnas.nas.controller import Controller, Strings
from glyphnas.nas.jobs import Result
from glyphnas.nas.ledger import Ledger
from glyphnas.nas.predictor import Predictor
from glyphnas.nas.strategy import Proposal, Strategy, Wanted
from glyphnas.search_space.space import Decisions, Space
from glyphnas.training.checkpoint import learning_state, restore_learning

BATCH = 4  # the paper's m; it grows with the search and with its workers, up to MAX_BATCH
MAX_BATCH = 64
BASELINE_CHILDREN = 32
ENTROPY_WEIGHT = 0.05
REPLAYED = 8
MEMORY = 320  # children that the predictor learns from: the best and the latest
FIRST_PREDICTION = 8  # children
POOL, TAKEN = 96, 16  # samples drawn at once, and how many of them at least become children
STRAYING = 0.12  # the chance, at first, that a decision leaves the known pyramids


class Episodes(NamedTuple):
    """Strings with their advantages, and their log-probabilities when they were drawn."""

    strings: Strings
    log_p_then: Tensor
    advantage: Tensor


class PolicySearch(Strategy):
    """An update happens whenever m results have come in, and sampling never waits for it.

    Three things are added to the paper's controller. It starts near the `known` pyramids. With
    `replay`, each update repeats the best children so far. With `predict`, a predictor chooses
    the children from a pool of samples, and its guesses for such a pool join each update.
    """

    rate: float

    def __init__(
        self,
        space: Space,
        seed: int,
        known: Sequence[Decisions] = (),
        replay: bool = True,
        predict: bool = True,
    ) -> None:
        super().__init__(space, seed, known)
        torch.manual_seed(seed)
        self.controller = Controller(space)
        if known:
            _imitate(self.controller, known)
        self.optimizer = torch.optim.Adam(self.controller.parameters(), self.rate, fused=True)
        self._replay, self._predict = replay, predict
        self._ledger = Ledger()
        self._predictor: Predictor | None = None
        self._batch: list[tuple[Proposal, str]] = []
        self._size = BATCH
        self._pool: list[Proposal] = []
        self._updates = self._restored = self._pools = self._taken = 0

    @abstractmethod
    def improve(self, episodes: Episodes) -> None:
        """Update the controller."""

    def ask(self, random: Random, wanted: Wanted) -> Proposal | None:
        for _ in range(2):
            while self._pool and self._taken < max(TAKEN, self._size // 2):
                if wanted((proposal := self._pool.pop()).decisions):
                    self._taken += 1
                    return proposal
            self._refill()
        return None

    def tell(self, proposal: Proposal, result: Result) -> None:
        """A failure says nothing sure about its pyramid, so it teaches nothing."""
        if result.reward is None:
            return
        self._ledger.add(proposal.decisions, result)
        self._batch.append((proposal, result.id))
        self._size = min(BATCH + len(self._ledger.rows) // 100 + proposal.running // 8, MAX_BATCH)
        if len(self._batch) >= self._size:
            self._updates += 1
            if self._updates >= self._restored:
                self._update()
            self._batch, self._pool, self._pools = [], [], 0

    def snapshot(self) -> dict[str, Tensor]:
        learned = learning_state(self.controller, self.optimizer)
        return learned | {"updates": torch.tensor(self._updates)}

    def restore(self, snapshot: dict[str, Tensor]) -> None:
        self._restored = int(snapshot.pop("updates"))
        restore_learning(self.controller, self.optimizer, snapshot)

    def _update(self) -> None:
        values = self._ledger.values()
        if self._predict and len(values) >= FIRST_PREDICTION:
            self._predictor = self._fit_predictor(values)
        if self._updates == self._restored:  # the snapshot was taken after this very update
            return
        recent = values[-BASELINE_CHILDREN:]
        advantages = ((values - recent.mean()) / (recent.std() + 1e-6)).clip(-3, 3)
        drawn = [(p, name) for p, name in self._batch if p.log_probability is not None]
        rows = [self._ledger.rows[name] for _, name in drawn]
        if self._replay:
            rows += [row for row in np.argsort(-values)[:REPLAYED] if advantages[row] > 0]
        parts = []
        if rows:
            strings = self.controller.encode([self._ledger.decisions[row] for row in rows])
            parts.append(self._episodes(strings, torch.tensor(advantages[rows]).float()))
            parts[0].log_p_then[: len(drawn)] = torch.tensor([p.log_probability for p, _ in drawn])
        if self._predictor:
            strings = self._sample(POOL // 2)
            promise = self._predictor.promise(_tuples(strings))
            parts.append(
                self._episodes(strings, (promise - promise.mean()) / (promise.std() + 0.1))
            )
        if parts:
            every, *others = zip(*parts, strict=True)
            strings = Strings(*map(torch.cat, zip(*every, strict=True)))
            episodes = Episodes(strings, *map(torch.cat, others))
            for _ in range(1 + self._batch[-1][0].running // 128):  # rarer updates go further
                self.improve(episodes)

    @torch.no_grad()
    def _episodes(self, strings: Strings, advantage: Tensor) -> Episodes:
        return Episodes(strings, self.controller(strings)[0], advantage)

    def _fit_predictor(self, values: np.ndarray) -> Predictor:
        latest = np.arange(len(values))[-MEMORY:]
        if len(values) > MEMORY:
            latest = np.union1d(np.argsort(-values)[: MEMORY // 2], latest[MEMORY // 2 :])
        # How bad the bad ones are matters little, and would drown the differences at the top.
        kept = torch.tensor(values[latest].clip(min=np.quantile(values[latest], 0.1))).float()
        steps = torch.tensor([self._ledger.steps[row] for row in latest])
        return Predictor(
            self.space,
            [self._ledger.decisions[row] for row in latest],
            (kept - kept.mean()) / (kept.std() + 1e-6),
            (steps / steps.min()).sqrt(),
        )

    @torch.no_grad()
    def _refill(self) -> None:
        """The most promising comes last."""
        self._pools, self._taken = self._pools + 1, 0
        strings = self._sample(POOL, self._pools)
        columns = _tuples(strings), *(x.tolist() for x in self.controller(strings))
        self._pool = [Proposal(d, "strategy", *rest) for d, *rest in zip(*columns, strict=True)]
        if self._predictor:
            order = self._predictor.promise(columns[0]).argsort(stable=True)
            self._pool = [self._pool[index] for index in order]

    def _sample(self, count: int, pool: int = 0) -> Strings:
        seed = Random(f"{self.seed} {self._updates} {pool}").getrandbits(32)
        return self.controller.sample(count, torch.Generator().manual_seed(seed))


def _tuples(strings: Strings) -> list[Decisions]:
    return [tuple(row) for row in strings.decisions.tolist()]


def _imitate(controller: Controller, known: Sequence[Decisions]) -> None:
    """Teach it the known strings, smoothed. The biases keep them likely off their path too."""
    strings = controller.encode(known)
    allowed = controller.allowed(strings.legal).float()
    chosen = torch.nn.functional.one_hot(strings.decisions, controller.space.options)
    counts = allowed.sum(2, keepdim=True)
    target = (1 - STRAYING) * chosen + STRAYING * allowed / counts
    with torch.no_grad():
        odds = (1 - STRAYING) / STRAYING * counts * chosen * (counts > 1)
        controller.bias.copy_(odds.mean(0).log1p())
    optimizer = torch.optim.Adam(controller.parameters(), 0.01)
    for _ in range(40 * (len(known) > 1)):
        optimizer.zero_grad()
        (-target * controller.distributions(strings)).sum().backward()
        optimizer.step()
