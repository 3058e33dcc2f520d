import pytest
import torch
from torch import nn

from glyphnas.training.winograd import Winograd


def results(layer, x, mode):
    with mode:
        y = layer(x)
    way = y.grad_fn.name()
    weights = torch.arange(y.numel()).view(y.shape).sin()
    return way, [y, *torch.autograd.grad(y.mul_(2), (x, layer.weight), weights)]


@pytest.mark.parametrize(
    ("shape", "changes", "taken"),
    [
        ((4, 128, 8, 16), {}, True),
        ((1, 136, 4, 132), {}, True),
        ((4, 128, 10, 16), {}, False),
        ((4, 64, 8, 16), {}, False),
        ((4, 128, 8, 16), {"bias": True}, False),
        ((4, 128, 8, 16), {"stride": 2}, False),
        ((4, 128, 8, 16), {"padding": 0}, False),
        ((4, 128, 8, 16), {"dilation": 2}, False),
        ((4, 256, 8, 16), {"groups": 2}, False),
    ],
)
def test_outputs_and_gradients_are_those_of_the_direct_convolution(shape, changes, taken):
    torch.manual_seed(0)
    layer = nn.Conv2d(shape[1], 144, 3, **{"padding": 1, "bias": False} | changes)
    x = torch.randn(shape, requires_grad=True)
    (way, ours), (direct, theirs) = (
        results(layer, x, m) for m in (Winograd(), torch.enable_grad())
    )
    assert (way != direct) == taken
    for found, wanted in zip(ours, theirs, strict=True):
        assert (found - wanted).abs().max() < 1e-4 * wanted.abs().max()
