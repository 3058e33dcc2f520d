from dataclasses import replace
from itertools import permutations
from random import Random

from glyphnas.search_space.architecture import (
    Architecture,
    Convolution,
    Frame,
    MergingCell,
    Operation,
)
from glyphnas.search_space.documents import load_architecture
from glyphnas.search_space.graph import architecture_id, canonical_graph, wire
from glyphnas.search_space.space import Space

SUM, POOL = Operation
TWO = Frame(strides=(4, 8))


def identity(*cells, frame=TWO):
    cells = tuple(MergingCell((a, b), level, operation) for a, b, level, operation in cells)
    return architecture_id(Architecture(frame, cells))


def test_the_published_pyramid_picks_up_nodes_2_and_4():
    nodes = wire(load_architecture("nas-fpn"))
    assert [node.gated for node in nodes] == [(3, 1), (), (), (), (8, 7), (9, 6), (10, 9)]
    assert [node.summands for node in nodes] == [(), (1, 5), (0, 6), (6, 7), (2,), (4,), ()]


def test_the_order_of_a_sums_inputs_does_not_matter():
    assert identity((0, 1, 0, SUM), (2, 1, 1, SUM)) == identity((1, 0, 0, SUM), (1, 2, 1, SUM))


def test_the_order_of_pooled_inputs_matters_only_on_one_level():
    assert identity((0, 1, 0, POOL), (0, 1, 1, SUM)) == identity((1, 0, 0, POOL), (0, 1, 1, SUM))
    assert identity((0, 1, 0, SUM), (0, 2, 1, POOL)) != identity((0, 1, 0, SUM), (2, 0, 1, POOL))


def test_independent_cells_may_come_in_any_order():
    first = (0, 1, 0, SUM), (0, 1, 1, POOL), (2, 3, 0, SUM), (3, 4, 1, SUM)
    second = (0, 1, 1, POOL), (0, 1, 0, SUM), (3, 2, 0, SUM), (2, 4, 1, SUM)
    assert identity(*first) == identity(*second)


def test_a_node_that_is_picked_up_counts_like_one_that_is_named():
    start = (0, 1, 0, SUM), (0, 1, 0, POOL)
    named = identity(*start, (1, 2, 0, SUM), (1, 4, 1, SUM))  # picks up node 3
    assert named == identity(*start, (1, 3, 0, SUM), (1, 4, 1, SUM))  # picks up node 2


def test_twin_cells_are_told_apart_by_who_reads_them():
    twins = (0, 1, 0, SUM), (0, 1, 0, SUM)
    same = identity(*twins, (2, 3, 0, POOL), (2, 1, 1, SUM))
    assert same == identity(*twins, (3, 2, 0, POOL), (3, 1, 1, SUM))
    assert same != identity(*twins, (2, 3, 0, POOL), (3, 1, 1, SUM))


def test_the_frame_is_part_of_the_identity():
    cells = (0, 1, 0, SUM), (2, 1, 1, SUM)
    frames = TWO, Frame((8, 16)), Frame((4, 8), width=64), Frame((4, 8), repeats=2)
    assert len({identity(*cells, frame=frame) for frame in frames}) == 4


def test_a_convolution_changes_the_id_but_not_the_order_of_the_cells():
    published = load_architecture("nas-fpn")
    first, *others = published.cells
    wide = replace(published, cells=(replace(first, convolution=Convolution.WIDE), *others))
    assert architecture_id(wide) != architecture_id(published)
    assert [n[:-1] for n in canonical_graph(wide)] == [n[:-1] for n in canonical_graph(published)]


def brute_force_form(architecture):
    nodes, forms = wire(architecture), []
    for order in permutations(range(2, 2 + len(nodes))):
        name = [0, 1, *order]
        forms.append(
            sorted(
                (
                    name[index],
                    node.output,
                    node.level,
                    tuple(name[i] for i in node.gated),
                    tuple(sorted(name[i] for i in node.summands)),
                )
                for index, node in enumerate(nodes, 2)
            )
        )
    return tuple(min(forms))


def test_ids_agree_with_isomorphism_found_by_brute_force():
    space, random = Space(TWO, intermediate=(2, 2)), Random(0)
    architectures = [space.build(space.sample(random)) for _ in range(3000)]
    pairs = {(architecture_id(a), brute_force_form(a)) for a in architectures}
    assert len(pairs) == len({name for name, _ in pairs}) == len({form for _, form in pairs}) < 2800
