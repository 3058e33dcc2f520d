import math

import pytest
import torch

from glyphnas.detectors.east import losses
from glyphnas.detectors.yolo.losses import yolo_loss

LN2, LN3 = math.log(2), math.log(3)


@pytest.mark.parametrize(("kind", "expected"), [("giou", 1 - (4 / 12 - 4 / 16)), ("iou", LN3)])
def test_overlap_losses_match_values_worked_out_by_hand(kind, expected):
    # 2×4 against 4×2 about one point: intersection 4, union 12, hull 16.
    loss = losses.overlap_loss(torch.tensor([[2.0, 1, 2, 1]]), torch.tensor([[1.0, 2, 1, 2]]), kind)
    assert loss.item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("balanced", 2 / 3 * math.log(4 / 3) + 1 / 3 * 2 * LN2),
        ("focal", 0.25 / 16 * math.log(4 / 3) + 2 * 0.75 / 4 * LN2),
        ("dice", 1 - 2.5 / 3.75 + (math.log(4 / 3) + 2 * LN2) / 4),
    ],
)
def test_score_losses_match_values_worked_out_by_hand(kind, expected):
    # Text scored 3/4, two background cells scored 1/2, and an ignored cell.
    cells = torch.tensor([[LN3, 0, 0, 9], [1, 0, 0, 0], [1, 1, 1, 0]])
    assert losses.SCORE_LOSSES[kind](*cells).item() == pytest.approx(expected)


def test_the_angle_costs_ten_times_one_minus_its_cosine():
    loss = losses.rbox_loss(
        torch.tensor([[0, 0, 0, 0, 0.3]]), torch.tensor([[1.0] * 4 + [0]]), "iou"
    )
    assert loss.item() == pytest.approx(10 * (1 - math.cos(0.3)), rel=1e-4)


def test_a_box_read_a_quarter_turn_away_costs_nothing():
    target = torch.tensor([[2.0, 30, 5, 11, math.radians(44)]])
    turned = torch.tensor([[*map(math.log, [11, 2, 30, 5]), math.radians(-46)]])
    assert losses.rbox_loss(turned, target, "giou").item() == pytest.approx(0, abs=1e-5)


def test_the_quad_loss_takes_the_best_corner_order():
    target = torch.tensor([[0.0, 0, 40, 0, 40, 10, 0, 10]])
    predicted = target.roll(4, 1) + torch.tensor([3, 0.5, 0, 0, 0, 0, 0, 0])
    assert losses.quad_loss(predicted, target).item() == pytest.approx((2.5 + 0.125) / 8 / 10)


def test_the_yolo_loss_matches_a_value_worked_out_by_hand():
    # Two anchors. The first predicts itself, 40×10; its word lies 12 to the right: RDIoU 0.4871.
    maps = torch.zeros(1, 1, 1, 2, 7)
    maps[0, 0, 0, 0, 5] = LN3
    match = torch.tensor([[0, 0, 0, 0, 12 / 40, 0, 0, 0, 0, 0, 0, 40, 10, 0, 1.5, 1]])
    loss = yolo_loss([maps], [torch.tensor([[[[False, True]]]]), match], box_weight=1)
    confidence = 0.4871 * math.log(4 / 3) + (1 - 0.4871) * math.log(4) + LN2
    assert loss.item() == pytest.approx(1.5 * 0.3**2 + confidence + LN2, abs=1e-3)
