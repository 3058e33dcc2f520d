"""The contract that every strategy keeps, and what those that learn add to it."""

from random import Random
from statistics import mean

import pytest
import torch

from glyphnas.nas.controller import Controller
from glyphnas.nas.jobs import Result
from glyphnas.nas.strategies import STRATEGIES
from glyphnas.search_space.documents import load_architecture, load_space
from glyphnas.search_space.graph import wire

SPACE = load_space("text")
PUBLISHED = SPACE.decisions(load_architecture("nas-fpn"))
every_strategy = pytest.mark.parametrize("name", STRATEGIES)
learners = pytest.mark.parametrize("name", sorted(STRATEGIES.keys() - {"random"}))


def result(proposal, reward, steps=100):
    return Result(str(proposal.decisions), steps, 0, False, 1.0, reward)


def anything(decisions):
    return True


def merit(decisions):
    """1 at its optimum: every cell is 3×5, is a sum, and reads a node of the second level."""
    graph = wire(SPACE.build(decisions))
    levels = [*range(5), *(node.level for node in graph)]
    return mean(
        mean([n.convolution == "3x5", not n.gated, any(levels[i] == 1 for i in n.sources)])
        for n in graph
    )


def climb(name, seed, children, late=4):
    """Results come back shuffled, several children late."""
    strategy, random, running, seen = STRATEGIES[name](SPACE, seed), Random(seed), [], {}
    while len(seen) < children + late:
        if not (proposal := strategy.ask(random, lambda decisions: decisions not in seen)):
            break
        running.append(proposal)
        seen[proposal.decisions] = merit(proposal.decisions)
        if len(running) > late:
            done = running.pop(random.randrange(len(running)))
            strategy.tell(done, result(done, seen[done.decisions] + random.gauss(0, 0.02)))
    return strategy, list(seen.values())


@every_strategy
def test_it_proposes_valid_and_varied_pyramids_without_waiting_for_results(name):
    strategy, random = STRATEGIES[name](SPACE, 0), Random(0)
    assert len({SPACE.build(strategy.ask(random, anything).decisions) for _ in range(50)}) == 50


@every_strategy
def test_it_proposes_only_what_is_wanted(name):
    strategy, random = STRATEGIES[name](SPACE, 0), Random(0)
    assert {strategy.ask(random, lambda made: made[0] == 3).decisions[0] for _ in range(9)} == {3}
    assert strategy.ask(random, lambda decisions: False) is None


@every_strategy
def test_its_state_follows_from_what_it_was_told(name):
    first, second = (STRATEGIES[name](SPACE, 3) for _ in range(2))
    for index in range(20):
        proposal = first.ask(Random(index), anything)
        for strategy in (first, second):
            strategy.tell(proposal, result(proposal, merit(proposal.decisions)))
    assert first.ask(Random(99), anything) == second.ask(Random(99), anything)


@every_strategy
def test_failures_do_not_poison_it(name):
    (spared, _), (troubled, _) = climb(name, 0, 16), climb(name, 0, 16)
    for index in range(20):
        proposal = STRATEGIES["random"](SPACE, 0).ask(Random(index), anything)
        troubled.tell(proposal, result(proposal, None))
    assert troubled.ask(Random(0), anything) == spared.ask(Random(0), anything)


@every_strategy
def test_equal_rewards_leave_it_exploring(name):
    strategy, random = STRATEGIES[name](SPACE, 0), Random(0)
    for _ in range(40):
        strategy.tell(proposal := strategy.ask(random, anything), result(proposal, 0.9))
    assert len({strategy.ask(random, anything).decisions for _ in range(20)}) == 20


@learners
def test_a_warm_start_is_near_the_known_pyramid(name):
    strategy, random = STRATEGIES[name](SPACE, 0, [PUBLISHED]), Random(0)
    cells = SPACE.build(PUBLISHED).cells
    samples = [SPACE.build(strategy.ask(random, anything).decisions) for _ in range(30)]
    assert 0.4 < mean(cell in sample.cells for sample in samples for cell in cells) < 0.95


@pytest.mark.parametrize(
    ("name", "seed"), [*(("reinforce", seed) for seed in range(3)), ("ppo", 0), ("evolution", 0)]
)
def test_it_beats_random_search_on_a_reward_with_a_known_optimum(name, seed):
    (_, learned), (_, blind) = climb(name, seed, 200), climb("random", seed, 200)
    assert max(learned) > max(blind) + 0.05
    assert mean(learned[-30:]) > mean(blind) + 0.2


def test_plain_reinforce_learns_without_replay_or_a_predictor(monkeypatch):
    def plain(space, seed):
        return STRATEGIES["reinforce"](space, seed, replay=False, predict=False)

    monkeypatch.setitem(STRATEGIES, "plain", plain)
    _, rewards = climb("plain", 0, 300)
    assert mean(rewards[-50:]) > mean(rewards[:50]) + 0.1


def test_sampling_follows_the_probabilities_that_scoring_gives():
    controller = Controller(load_space("tiny"))
    torch.manual_seed(0)
    torch.nn.init.normal_(controller.weight, std=8)
    strings = controller.sample(2000, torch.Generator().manual_seed(0))
    distinct, counts = strings.decisions.unique(dim=0, return_counts=True)
    commonest = controller.encode([tuple(distinct[counts.argmax()].tolist())])
    assert controller(commonest)[0].exp().item() == pytest.approx(counts.max() / 2000, rel=0.25)
