from dataclasses import replace
from itertools import cycle
from random import Random

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from glyphnas.detectors.east.family import East
from glyphnas.detectors.layers import ConvNorm
from glyphnas.detectors.necks.pyramid import CellConvolution
from glyphnas.detectors.necks.pyramid import pyramid as build
from glyphnas.search_space.architecture import (
    Architecture,
    Convolution,
    Frame,
    MergingCell,
    Operation,
)
from glyphnas.search_space.cost import pyramid_cost
from glyphnas.search_space.documents import load_architecture
from glyphnas.search_space.space import Space

SUM, POOL = Operation


def features(height, width, levels=3):
    return [torch.randn(2, 4, height >> level + 2, width >> level + 2) for level in range(levels)]


def test_every_parameter_of_200_sampled_pyramids_gets_a_gradient():
    torch.manual_seed(0)
    random, inputs = Random(0), features(128, 64)
    for count in range(200):
        space = Space(Frame(width=4, repeats=1 + count % 10 // 9), (0, 3), tuple(Convolution))
        network = East(space.build(space.sample(random))).build([4, 4, 4])
        (maps,) = network(inputs)
        (maps * torch.randn_like(maps)).sum().backward()
        dead = [n for n, p in network.named_parameters() if p.grad is None or not p.grad.any()]
        assert dead == []


def test_cells_merge_as_the_method_says():
    cells = MergingCell((0, 1), 0, POOL), MergingCell((0, 2), 1, SUM)
    pyramid = build(Architecture(Frame((4, 8), width=1), cells), [1, 1])
    for name, module in list(pyramid.named_modules()):
        if isinstance(module, ConvNorm):
            pyramid.set_submodule(name, torch.nn.Identity())
    fine, coarse = torch.tensor([[[[1.0, 2, -9, 0], [0, 1, 2, 3]]]]), torch.tensor([[[[-1.0, 2]]]])
    ((first, second),) = pyramid([fine, coarse])
    gate = torch.tensor(2.0).sigmoid()
    expected = (torch.tensor([-1.0, -1, 2, 2]) + fine * gate).relu()
    torch.testing.assert_close(first, expected)
    pooled = torch.tensor([2 + (2 * gate - 1), 3 + (3 * gate + 2)])
    torch.testing.assert_close(second.flatten(), pooled)


def test_two_spellings_of_one_network_share_weights_and_outputs():
    spellings = [
        [(0, 1, 0, SUM), (0, 1, 1, POOL), (2, 3, 0, SUM), (3, 4, 1, SUM)],
        [(1, 0, 1, POOL), (1, 0, 0, SUM), (3, 2, 0, SUM), (4, 2, 1, SUM)],
    ]
    first, second = (
        build(Architecture(Frame((4, 8)), tuple(MergingCell(c[:2], *c[2:]) for c in cells)), [4, 4])
        for cells in spellings
    )
    second.load_state_dict(first.state_dict())
    inputs = features(32, 32, levels=2)
    torch.testing.assert_close(list(first(inputs)), list(second(inputs)))


def test_the_stated_cost_is_what_torch_counts():
    cells = zip(load_architecture("nas-fpn").cells, cycle(Convolution), strict=False)
    architecture = Architecture(
        Frame(width=24, repeats=2), tuple(replace(cell, convolution=kind) for cell, kind in cells)
    )
    with torch.device("meta"):
        pyramid = build(architecture, [4, 4, 4])
        with FlopCounterMode(display=False) as counter:
            list(pyramid(features(1280, 2880)))  # two pictures of four times 720p
    laterals = sum(2 * 4 * 24 * 2 * 1280 * 2880 // stride**2 for stride in (4, 8, 16))
    cost = pyramid_cost(architecture)
    assert cost.flops == (counter.get_total_flops() - laterals) / 8
    assert cost.parameters == sum(p.numel() for p in pyramid.repeats.parameters())


@pytest.mark.parametrize("kind", [Convolution.WIDE, Convolution.WIDER, Convolution.SEPARABLE])
def test_a_convolution_starts_as_the_3x3_that_it_imitates(kind):
    square, other = (CellConvolution(4, k).eval() for k in (Convolution.SQUARE, kind))
    square.conv.weight.data = torch.randn(4, 4, 1, 1) * torch.randn(4, 3, 3)  # one that separates
    other.load_state_dict(square.state_dict() | other.imitating(square.conv.weight.data))
    torch.testing.assert_close(other(x := torch.randn(1, 4, 8, 8)), square(x), atol=1e-4, rtol=0)


def test_a_folded_norm_gives_the_same_outputs():
    layer, x = ConvNorm(3, 5, 3), torch.randn(2, 3, 8, 8)
    layer(3 * x + 1)
    torch.testing.assert_close(layer.eval()(x), layer.norm(layer.conv(x)))
