"""Ways to choose the next architecture, behind one interface."""

from collections.abc import Callable

from glyphnas.errors import InputError
from glyphnas.nas.strategies.random_search import RandomSearch
from glyphnas.nas.strategies.reinforce import Reinforce
from glyphnas.nas.strategy import Strategy
from glyphnas.search_space.space import Space

STRATEGIES: dict[str, Callable[[Space, int], Strategy]] = {
    "reinforce": Reinforce,
    "random": RandomSearch,
}


def make_strategy(name: str, space: Space, seed: int) -> Strategy:
    if name not in STRATEGIES:
        raise InputError(f"strategy {name}: expected one of {', '.join(STRATEGIES)}")
    return STRATEGIES[name](space, seed)
