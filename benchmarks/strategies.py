"""How many children each strategy needs to match random search's best of 1,000, on the surrogate.

    python benchmarks/strategies.py [SEEDS]

A strategy sees noisy rewards, and has arrived when it proposes a pyramid whose value, without the
noise, reaches the median of random search's best. All start cold, but for the last.
"""

import sys
from collections.abc import Callable
from functools import partial
from random import Random
from statistics import median, quantiles

import optuna
import torch
from surrogate import SPACE, surrogate

from glyphnas.nas.jobs import Result
from glyphnas.nas.strategies import STRATEGIES
from glyphnas.nas.strategy import Proposal, Strategy, Wanted
from glyphnas.search_space.cost import pyramid_cost
from glyphnas.search_space.documents import load_architecture
from glyphnas.search_space.space import Decisions, Space

MOST = 1000


class Tpe(Strategy):
    """Optuna's, with a categorical for each decision and set of legal choices."""

    def __init__(self, space: Space, seed: int) -> None:
        super().__init__(space, seed)
        sampler = optuna.samplers.TPESampler(seed=seed)
        self._study = optuna.create_study(direction="maximize", sampler=sampler)

    def ask(self, random: Random, wanted: Wanted) -> Proposal | None:
        for _ in range(20):
            self._trial, made = self._study.ask(), ()
            while len(made) < self.space.length:
                choices = list(self.space.choices(made))
                made += (self._trial.suggest_categorical(f"{len(made)} {choices}", choices),)
            if wanted(made):
                return Proposal(made)
            self._study.tell(self._trial, 0)
        return None

    def tell(self, proposal: Proposal, result: Result) -> None:
        if proposal.origin == "strategy":
            self._study.tell(self._trial, result.reward)


def values(make: Callable[[Space, int], Strategy], seed: int, goal: float) -> list[float]:
    """Of its children, until one reaches the goal."""
    strategy, random, seen = make(SPACE, seed), Random(seed), {}

    def wanted(decisions: Decisions) -> bool:
        return (
            decisions not in seen and pyramid_cost(SPACE.build(decisions)).flops <= SPACE.max_flops
        )

    while len(seen) < MOST and max(seen.values(), default=0) < goal:
        proposal = strategy.ask(random, wanted) or STRATEGIES["random"](SPACE, 0).ask(
            random, wanted
        )
        seen[proposal.decisions] = surrogate().value(built := SPACE.build(proposal.decisions))
        reward = surrogate().reward(built, random)
        strategy.tell(proposal, Result(str(len(seen)), 100, 0, False, 0, reward))
    return list(seen.values())


def main(seeds: range) -> None:
    reinforce, known = STRATEGIES["reinforce"], [SPACE.decisions(load_architecture("nas-fpn"))]
    rivals = {
        "reinforce": reinforce,
        "  without replay": partial(reinforce, replay=False),
        "  without the predictor": partial(reinforce, predict=False),
        "  without either": partial(reinforce, replay=False, predict=False),
        "ppo": STRATEGIES["ppo"],
        "evolution": STRATEGIES["evolution"],
        "Optuna's TPE": Tpe,
        "reinforce, warm": partial(reinforce, known=known),
    }
    goal = median(max(values(STRATEGIES["random"], seed, 1)) for seed in seeds)
    print(f"children to reach {goal:.3f}: quartiles over {len(seeds)} seeds, cut off at {MOST}")
    for name, make in rivals.items():
        needed = quantiles([len(values(make, seed, goal)) for seed in seeds], method="inclusive")
        print(f"{name:24}", *(f"{count:5.0f}" for count in needed), flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    main(range(int(sys.argv[1]) if sys.argv[1:] else 30))
