import math
from random import Random

import pytest

from glyphnas.search_space.architecture import Frame
from glyphnas.search_space.documents import load_architecture, load_space
from glyphnas.search_space.space import Space


def test_the_papers_space_has_the_size_that_arithmetic_gives():
    space = load_space("nas-fpn")
    string = space.sample(Random(0))
    size = math.prod(len(space.choices(string[:i])) for i in range(space.length))
    pairs = math.prod(n * (n - 1) for n in range(5, 12))
    assert size == pairs * 5**2 * math.factorial(5) * 2**7


@pytest.mark.parametrize(
    "space", [Space(), load_space("tiny"), load_space("text"), Space(Frame((8, 16)), (0, 8))]
)
def test_every_sample_is_valid_and_gives_its_decisions_back(space):
    random = Random(1)
    for _ in range(200):
        decisions = space.sample(random)
        mutant = space.mutate(decisions, random)
        assert mutant != decisions
        for string in (decisions, mutant):
            assert max(string) < space.options
            assert space.decisions(space.build(string)) == string


@pytest.mark.parametrize("name", ["text", "nas-fpn"])
def test_the_published_pyramid_is_in_every_space_but_the_tiny_one(name):
    published, space = load_architecture("nas-fpn"), load_space(name)
    decisions = space.decisions(published)
    assert all(choice in space.choices(decisions[:i]) for i, choice in enumerate(decisions))
    assert space.build(decisions) == published
    assert load_space("tiny").decisions(published) is None


def test_a_walk_visits_every_string_once():
    strings = list(Space(Frame((4, 8)), (0, 0)).walk())
    assert len(strings) == len(set(strings)) == (2 * 2 * 2) * (6 * 1 * 2)
