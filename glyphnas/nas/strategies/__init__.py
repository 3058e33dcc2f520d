"""Ways to choose the next architecture, behind one interface."""

from glyphnas.errors import InputError
from glyphnas.nas.strategies.evolution import Evolution
from glyphnas.nas.strategies.ppo import Ppo
from glyphnas.nas.strategies.random_search import RandomSearch
from glyphnas.nas.strategies.reinforce import Reinforce
from glyphnas.nas.strategy import Strategy

STRATEGIES: dict[str, type[Strategy]] = {
    "reinforce": Reinforce,
    "ppo": Ppo,
    "evolution": Evolution,
    "random": RandomSearch,
}


def strategy_named(name: str) -> type[Strategy]:
    if name not in STRATEGIES:
        raise InputError(f"strategy {name}: expected one of {', '.join(STRATEGIES)}")
    return STRATEGIES[name]
