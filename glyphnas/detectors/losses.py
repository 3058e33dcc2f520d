"""EAST's loss for rotated boxes."""

import torch
import torch.nn.functional as F
from torch import Tensor

from glyphnas.detectors.targets import ANGLE, DISTANCES, IGNORED, LABEL, WEIGHT
from glyphnas.geometry.rotated import QUARTER_TURN
from glyphnas.inference.rbox import MAX_LOG_DISTANCE

CROSS_ENTROPY_WEIGHT = 0.25
GEOMETRY_WEIGHT = 2.0
ANGLE_WEIGHT = 10.0


def east_loss(maps: Tensor, targets: Tensor) -> Tensor:
    """Dice and cross-entropy on the score, GIoU and angle on the boxes, for raw (B, h, w, 6) maps.

    NEAST uses focal loss for the score; dice is what makes a run of minutes converge.
    """
    label = targets[..., LABEL]
    score = score_loss(maps[..., 0].float(), label.clamp(min=0), (label != IGNORED).float())
    inside = (label > 0).nonzero(as_tuple=True)
    return score + GEOMETRY_WEIGHT * geometry_loss(maps[inside].float(), targets[inside])


def score_loss(logits: Tensor, truth: Tensor, counted: Tensor) -> Tensor:
    """Cross-entropy is divided by the text's area, so that its weight does not fade with it."""
    predicted = logits.sigmoid() * counted
    text = truth.sum()
    dice = 1 - (2 * (predicted * truth).sum() + 1) / (predicted.sum() + text + 1)
    entropy = F.binary_cross_entropy_with_logits(logits, truth, counted, reduction="sum")
    return dice + CROSS_ENTROPY_WEIGHT * entropy / text.clamp(min=truth.numel() / 200)


def geometry_loss(maps: Tensor, targets: Tensor) -> Tensor:
    """For the (N, 6) and (N, 7) cells inside words.

    A box at 44° is also a box at −46° with its sides renamed. The reading nearer to the
    prediction is the one taught, so the target does not jump at the ends of the angle's range.
    """
    error = maps[:, 5] - targets[:, ANGLE]
    turns = (error.detach() / QUARTER_TURN).round()
    sides = (torch.arange(4, device=maps.device) + turns.long()[:, None]) % 4
    distances = maps[:, 1:5].clamp(max=MAX_LOG_DISTANCE).exp()
    overlap = giou_loss(distances, targets[:, DISTANCES].gather(1, sides))
    angle = 1 - (error - turns * QUARTER_TURN).cos()
    weight = targets[:, WEIGHT]
    return ((overlap + ANGLE_WEIGHT * angle) * weight).sum() / weight.sum().clamp(min=1)


def giou_loss(predicted: Tensor, target: Tensor) -> Tensor:
    """1 − GIoU for (N, 4) distances to the top, right, bottom and left edges.

    NEAST's eq. 11 swaps the bounds of the intersection; this follows Rezatofighi et al.
    """
    boxes = torch.stack([predicted, target, predicted.minimum(target), predicted.maximum(target)])
    first, second, shared, hull = (boxes[..., 0] + boxes[..., 2]) * (boxes[..., 1] + boxes[..., 3])
    union = first + second - shared
    return 2 - shared / union - union / hull
