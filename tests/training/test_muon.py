from copy import deepcopy

import pytest
import torch
from torch import nn

from glyphnas.training.muon import orthogonalised
from glyphnas.training.schedule import Schedule


@pytest.mark.parametrize("shape", [(16, 144), (48, 16), (32, 32)])
@pytest.mark.parametrize("magnitude", [1e-12, 1, 1e6])
def test_singular_values_are_evened_out_along_the_same_vectors(shape, magnitude):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    values = torch.logspace(0, -1.2, min(shape))
    found = orthogonalised(magnitude * left * values @ right, 1 / max(shape) ** 0.5)
    inner = left.T @ found @ right.T
    assert (inner - inner.diag().diag()).abs().max() < 1e-3
    assert inner.diag().min() > 0.65 and inner.diag().max() < 1.25


def test_no_gradient_is_no_move():
    assert not orthogonalised(torch.zeros(16, 32), 0.2).any()


@pytest.mark.parametrize("layout", [torch.channels_last, torch.contiguous_format])
def test_wide_kernels_take_an_orthogonal_step_and_the_rest_adams(layout):
    torch.manual_seed(0)
    first = nn.Sequential(nn.Conv2d(3, 16, 3), nn.Conv2d(16, 24, 3)).to(memory_format=layout)
    x, moved = torch.randn(64, 3, 8, 8), {}
    for kind in ("adamw", "muon"):
        network = deepcopy(first)
        optimizer = Schedule(kind, weight_decay=0).make_optimizer(network)
        for group in optimizer.param_groups:
            group["lr"].fill_(0.01)
        (network(x) * torch.arange(64 * 24 * 16).sin().view(64, 24, 4, 4)).sum().backward()
        gradient = network[1].weight.grad.flatten(1).clone()
        optimizer.step()
        moved[kind] = {k: v - network.state_dict()[k] for k, v in first.state_dict().items()}
    wanted = 0.01 * orthogonalised(gradient, 0.2)
    assert torch.allclose(moved["muon"].pop("1.weight").flatten(1), wanted, atol=1e-5)
    assert all(torch.equal(step, moved["adamw"][name]) for name, step in moved["muon"].items())
