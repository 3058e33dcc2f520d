"""The losses of EAST and NEAST."""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor

from glyphnas.detectors.east.targets import IGNORED, LABEL, SHAPE, WEIGHT
from glyphnas.geometry.rotated import QUARTER_TURN
from glyphnas.inference.decoding import MAX_LOGARITHM
from glyphnas.inference.east import QUAD_UNIT, Geometry

ScoreLoss = Literal["dice", "focal", "balanced"]
BoxLoss = Literal["giou", "iou"]
CROSS_ENTROPY_WEIGHT = 0.25
GEOMETRY_WEIGHT = 2.0
ANGLE_WEIGHT = 10.0
LEAST_TEXT = 0.005  # of the cells: a batch with less still teaches its background
FOCAL_ALPHA, FOCAL_GAMMA = 0.25, 2


def east_loss(
    maps: Tensor, targets: Tensor, geometry: Geometry, score_loss: ScoreLoss, box_loss: BoxLoss
) -> Tensor:
    """For a (B, h, w, C) map. The papers weigh boxes by area; here they count for its root."""
    label = targets[..., LABEL]
    truth, counted = label.clamp(min=0), (label != IGNORED).float()
    score = SCORE_LOSSES[score_loss](maps[..., 0].float(), truth, counted)
    cells, wanted = (every_cell if maps.is_cuda else text_cells)(maps, targets)
    predicted = cells[:, 1:].float()
    if geometry == "quad":
        shapes = quad_loss(QUAD_UNIT * predicted, wanted[:, SHAPE])
    else:
        shapes = rbox_loss(F.pad(predicted, (0, geometry == "aabb")), wanted[:, SHAPE], box_loss)
    weight = wanted[:, WEIGHT]
    return score + GEOMETRY_WEIGHT * (shapes * weight).sum() / weight.sum().clamp(min=1)


def text_cells(maps: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    inside = (targets[..., LABEL] > 0).nonzero(as_tuple=True)
    return maps[inside], targets[inside]


def every_cell(maps: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """A CUDA graph needs a fixed number. Those outside words get a harmless shape and no weight."""
    rows = targets.flatten(0, 2).clone()
    rows[:, SHAPE].masked_fill_(rows[:, LABEL, None] <= 0, 1)
    return maps.flatten(0, 2), rows


def dice_loss(logits: Tensor, truth: Tensor, counted: Tensor) -> Tensor:
    """With a share of cross-entropy, whose gradient does not vanish where the score is sure."""
    predicted = logits.sigmoid() * counted
    dice = 1 - (2 * (predicted * truth).sum() + 1) / (predicted.sum() + truth.sum() + 1)
    return dice + CROSS_ENTROPY_WEIGHT * _entropy_by_text(logits, truth, counted)


def focal_loss(logits: Tensor, truth: Tensor, counted: Tensor) -> Tensor:
    """NEAST's, divided by the number of text cells as in Lin et al."""
    miss = (logits.sigmoid() - truth).abs()
    alpha = FOCAL_ALPHA * truth + (1 - FOCAL_ALPHA) * (1 - truth)
    return _entropy_by_text(logits, truth, counted * alpha * miss**FOCAL_GAMMA)


def balanced_loss(logits: Tensor, truth: Tensor, counted: Tensor) -> Tensor:
    """EAST's class-balanced cross-entropy, divided by the text cells and not by all."""
    beta = 1 - (truth.sum() / counted.sum().clamp(min=1)).clamp(min=LEAST_TEXT)
    return _entropy_by_text(logits, truth, counted * (beta * truth + (1 - beta) * (1 - truth)))


SCORE_LOSSES = {"dice": dice_loss, "focal": focal_loss, "balanced": balanced_loss}


def _entropy_by_text(logits: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    entropy = F.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    return (entropy * weights).sum() / truth.sum().clamp(min=LEAST_TEXT * truth.numel())


def rbox_loss(predicted: Tensor, target: Tensor, box_loss: BoxLoss) -> Tensor:
    """For (N, 5): four distances, logarithms in `predicted`, and the angle.

    A box at 44° is also a box at −46° with its sides renamed. The reading nearer to the
    prediction is the one taught, so the target does not jump at the ends of the angle's range.
    """
    error = predicted[:, 4] - target[:, 4]
    turns = (error.detach() / QUARTER_TURN).round()
    sides = (torch.arange(4, device=target.device) + turns.long()[:, None]) % 4
    distances = predicted[:, :4].clamp(-MAX_LOGARITHM, MAX_LOGARITHM).exp()
    overlap = overlap_loss(distances, target.gather(1, sides), box_loss)
    return overlap + ANGLE_WEIGHT * (1 - (error - turns * QUARTER_TURN).cos())


def overlap_loss(predicted: Tensor, target: Tensor, kind: BoxLoss) -> Tensor:
    """−log IoU or 1 − GIoU, for (N, 4) distances to the top, right, bottom and left edges.

    NEAST's eq. 11 swaps the bounds of the intersection; this follows Rezatofighi et al.
    """
    boxes = torch.stack([predicted, target, predicted.minimum(target), predicted.maximum(target)])
    first, second, shared, hull = (boxes[..., 0] + boxes[..., 2]) * (boxes[..., 1] + boxes[..., 3])
    union = first + second - shared
    return 2 - shared / union - union / hull if kind == "giou" else -(shared / union).log()


def quad_loss(predicted: Tensor, target: Tensor) -> Tensor:
    """Smooth L1 over the shortest edge, at the best corner order, for (N, 8) offsets in pixels."""
    corners = target.view(-1, 4, 2)
    shortest = (corners - corners.roll(1, 1)).norm(dim=2).amin(1).clamp(min=4)
    orders = torch.stack([target.roll(2 * shift, 1) for shift in range(4)])
    errors = F.smooth_l1_loss(predicted.expand_as(orders), orders, reduction="none")
    return errors.mean(2).amin(0) / shortest
