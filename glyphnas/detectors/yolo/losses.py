"""R-YOLO's loss."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from glyphnas.detectors.yolo.targets import ANCHOR, CODE, PLACE, SHARE, WEIGHT
from glyphnas.geometry.nms import paired_overlaps
from glyphnas.geometry.rotated import box_corners
from glyphnas.inference.yolo import CLASS, CONFIDENCE, restore


def yolo_loss(maps: Sequence[Tensor], targets: Sequence[Tensor], box_weight: float) -> Tensor:
    """Squared error on the boxes, and cross-entropy on confidence and class.

    The paper sums over a picture. Here confidence is divided by the matches, and the rest by the
    words, so that one learning rate suits sparse and crowded sets.
    """
    pairs = list(zip(maps, targets[::2], targets[1::2], strict=True))
    background = sum(
        (F.softplus(x[..., CONFIDENCE].float()) * empty).sum() for x, empty, _ in pairs
    )
    predicted = torch.cat([x[tuple(rows[:, PLACE].long().T)] for x, _, rows in pairs]).float()
    matches = torch.cat(list(targets[1::2]))
    found = F.binary_cross_entropy_with_logits(
        predicted[:, CONFIDENCE], _rdiou(predicted, matches), reduction="sum"
    )
    error = (predicted[:, :5] - matches[:, CODE]).square().sum(1) * matches[:, WEIGHT]
    words = (box_weight * error + F.softplus(-predicted[:, CLASS])) * matches[:, SHARE]
    confidence = (background + found) / max(len(matches), len(maps[0]))
    return confidence + words.sum() / matches[:, SHARE].sum().clamp(min=1)


def _rdiou(predicted: Tensor, matches: Tensor) -> Tensor:
    """The confidence's target: how well each predicted box fits its word."""
    rows = matches.cpu().numpy()
    codes = predicted.detach().cpu().numpy(), rows[:, CODE]
    first, second = (box_corners(restore(code, rows[:, ANCHOR])) for code in codes)
    return torch.from_numpy(np.clip(paired_overlaps(first, second, True), 0, 1)).to(predicted)
