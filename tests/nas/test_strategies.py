"""The contract that every strategy keeps, and what the controller adds to it."""

from random import Random
from statistics import mean

import pytest
import torch

from glyphnas.nas.controller import Controller
from glyphnas.nas.jobs import Result
from glyphnas.nas.strategies import STRATEGIES
from glyphnas.search_space.documents import load_architecture
from glyphnas.search_space.space import Space

SPACE = Space()
OPTIMUM = SPACE.decisions(load_architecture("nas-fpn"))
every_strategy = pytest.mark.parametrize("name", STRATEGIES)


def result(reward):
    return Result("id", 1, 0, 1.0, reward, "" if reward is not None else "NaN")


def closeness(decisions):
    return mean(a == b for a, b in zip(decisions, OPTIMUM, strict=True))


def climb(name, seed, children, late=4):
    """Results come back shuffled, several children late."""
    strategy, random, running, rewards = STRATEGIES[name](SPACE, seed), Random(seed), [], []
    for _ in range(children + late):
        running.append(strategy.ask(random))
        if len(running) > late:
            proposal = running.pop(random.randrange(len(running)))
            rewards.append(closeness(proposal.decisions))
            strategy.tell(proposal, result(rewards[-1] + random.gauss(0, 0.02)))
    return strategy, rewards


@every_strategy
def test_it_proposes_valid_and_varied_pyramids_without_waiting_for_results(name):
    strategy, random = STRATEGIES[name](SPACE, 0), Random(0)
    assert len({SPACE.build(strategy.ask(random).decisions) for _ in range(50)}) == 50


@every_strategy
def test_its_state_follows_from_what_it_was_told(name):
    first, second = (STRATEGIES[name](SPACE, 3) for _ in range(2))
    for index in range(20):
        proposal = first.ask(Random(index))
        for strategy in (first, second):
            strategy.tell(proposal, result(closeness(proposal.decisions)))
    assert first.ask(Random(99)) == second.ask(Random(99))


@every_strategy
def test_failures_do_not_poison_it(name):
    strategy, _ = climb(name, 0, 16)
    before = strategy.ask(Random(0))
    for index in range(20):
        strategy.tell(strategy.ask(Random(index)), result(None))
    assert strategy.ask(Random(0)) == before


@every_strategy
def test_equal_rewards_leave_it_exploring(name):
    strategy, random = STRATEGIES[name](SPACE, 0), Random(0)
    for _ in range(40):
        strategy.tell(strategy.ask(random), result(0.9))
    assert len({strategy.ask(random).decisions for _ in range(20)}) == 20


@pytest.mark.parametrize("seed", range(4))
def test_the_controller_beats_random_search_on_a_reward_with_a_known_optimum(seed):
    (_, learned), (_, blind) = climb("reinforce", seed, 300), climb("random", seed, 300)
    assert max(learned) > max(blind) + 0.1
    assert mean(learned[-50:]) > max(blind)


def test_sampling_and_scoring_agree_on_the_log_probability():
    controller = Controller(SPACE)
    torch.nn.init.normal_(controller.weight)
    decisions, log_probability, entropy = controller.sample(Random(0))
    scored = [value.item() for value in controller([decisions])]
    assert scored == pytest.approx([log_probability, entropy], abs=1e-3)
