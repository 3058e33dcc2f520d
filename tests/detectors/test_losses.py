import math

import numpy as np
import pytest
import torch

from glyphnas.data.crops import Crop
from glyphnas.detectors.losses import east_loss, geometry_loss, giou_loss
from glyphnas.detectors.targets import east_targets


def test_giou_matches_a_value_worked_out_by_hand():
    # 2×4 against 4×2 about one point: intersection 4, union 12, hull 16.
    loss = giou_loss(torch.tensor([[2.0, 1, 2, 1]]), torch.tensor([[1.0, 2, 1, 2]]))
    assert loss.item() == pytest.approx(1 - (4 / 12 - 4 / 16))


def test_a_box_read_a_quarter_turn_away_costs_nothing():
    target = torch.tensor([[1, 2.0, 30, 5, 11, math.radians(44), 1]])
    turned = torch.tensor([[0, *map(math.log, [11, 2, 30, 5]), math.radians(-46)]])
    assert geometry_loss(turned, target).item() == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("quads", "ignored"),
    [
        ([], []),
        ([[[0, 0], [64, 0], [64, 64], [0, 64]]], [True]),
        ([[[9, 9], [9, 9], [9, 9], [9, 9]]], [False]),
        ([[[9, 9], [40, 9], [40, 9], [9, 9]]], [False]),
        ([[[9, 9], [40, 9], [40, 30], [40, 30]]], [False]),
    ],
    ids=["no text", "only ###", "a point", "a line", "a repeated corner"],
)
def test_odd_labels_give_a_finite_loss_and_gradient(quads, ignored):
    quads = np.array(quads, np.float32).reshape(-1, 4, 2)
    crop = Crop(np.zeros((64, 64, 3), np.uint8), quads, np.array(ignored, bool))
    maps = torch.zeros(1, 16, 16, 6, requires_grad=True)
    loss = east_loss(maps, east_targets([crop], 4))
    loss.backward()
    assert loss.isfinite() and maps.grad.isfinite().all()
    assert bool(maps.grad.any()) != any(ignored)
