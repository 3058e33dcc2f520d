"""YOLOv4's neck: spatial pyramid pooling, then a top-down and a bottom-up path."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from glyphnas.detectors.layers import ConvNorm, extended, padded, resize


def leaky(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(ConvNorm(inputs, outputs, kernel, stride), nn.LeakyReLU(0.1, inplace=True))


def block(inputs: int, width: int, depth: int) -> nn.Module:
    """A 1×1 convolution, then `depth` pairs that widen by 3×3 and narrow by 1×1. YOLOv4 has two."""
    pairs = [(leaky(width, 2 * width, 3), leaky(2 * width, width, 1)) for _ in range(depth)]
    return nn.Sequential(leaky(inputs, width, 1), *(layer for pair in pairs for layer in pair))


class Panet(nn.Module):
    """Backbone features to one map for each of `widths`, finest first."""

    def __init__(self, channels: Sequence[int], widths: Sequence[int], depth: int) -> None:
        super().__init__()
        *finer, coarsest = padded(channels, len(widths))
        steps, half = list(pairwise(widths)), (depth + 1) // 2
        self.before_pooling = block(coarsest, widths[-1], half)
        self.after_pooling = block(4 * widths[-1], widths[-1], half)
        self.laterals = nn.ModuleList(leaky(c, w, 1) for c, w in zip(finer, widths, strict=False))
        self.narrowing = nn.ModuleList(leaky(coarse, fine, 1) for fine, coarse in steps)
        self.top_down = nn.ModuleList(block(2 * fine, fine, depth) for fine, _ in steps)
        self.halving = nn.ModuleList(leaky(fine, coarse, 3, stride=2) for fine, coarse in steps)
        self.bottom_up = nn.ModuleList(block(2 * coarse, coarse, depth) for _, coarse in steps)

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        *maps, coarsest = extended(features, len(self.laterals) + 1)
        pooled = [self.before_pooling(coarsest)]
        for _ in range(3):  # 5, 9 and 13 wide
            pooled.append(F.max_pool2d(pooled[-1], 5, stride=1, padding=2))
        maps.append(self.after_pooling(torch.cat(pooled, 1)))
        for level in reversed(range(len(self.laterals))):
            above = resize(self.narrowing[level](maps[level + 1]), -1)
            beside = self.laterals[level](maps[level])
            maps[level] = self.top_down[level](torch.cat([beside, above], 1))
        for level, (halve, merge) in enumerate(zip(self.halving, self.bottom_up, strict=True)):
            maps[level + 1] = merge(torch.cat([halve(maps[level]), maps[level + 1]], 1))
        return maps
