"""EAST's head, on any neck."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from glyphnas.detectors.layers import ConvNorm, resize
from glyphnas.inference.east import Geometry

HEAD_WIDTH = 32
_DISTANCES = [math.log(12), math.log(30)] * 2
# A rare score, and a box of a word's usual size.
FIRST_GUESS = {
    "aabb": [-3, *_DISTANCES],
    "rbox": [-3, *_DISTANCES, 0],
    "quad": [-3, -2, -0.75, 2, -0.75, 2, 0.75, -2, 0.75],
}


class EastHead(nn.Module):
    """A neck's outputs to a raw (B, h, w, C) map at its finest level: see `inference.east`.

    The paper's head reads the finest output alone, which leaves most of a pyramid's cells without
    a gradient. This one reads the sum of them all.
    """

    def __init__(self, width: int, geometry: Geometry) -> None:
        super().__init__()
        self.blend = ConvNorm(width, HEAD_WIDTH, 3)
        self.predict = nn.Linear(HEAD_WIDTH, len(FIRST_GUESS[geometry]))
        with torch.no_grad():
            self.predict.weight.normal_(std=0.01)
            self.predict.bias.copy_(torch.tensor(FIRST_GUESS[geometry]))

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        x = levels[-1]
        for finer in reversed(levels[:-1]):
            x = resize(x, -1).add_(finer)
        return self.predict(self.blend(x.relu()).relu_().permute(0, 2, 3, 1))


class EastDetector(nn.Module):
    """All that follows the backbone, which is the whole of a search's child.

    There is a head after each of the neck's repeats that `exits` lists, counted from 1. They all
    train; outside training, the neck runs as far as `exit` and that head alone answers.
    """

    def __init__(self, neck: nn.Module, width: int, geometry: Geometry, exits: Sequence[int]):
        super().__init__()
        self.neck, self.exit = neck, exits[-1]
        self.heads = nn.ModuleDict({str(repeat): EastHead(width, geometry) for repeat in exits})

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        maps = []
        for repeat, levels in enumerate(self.neck(features), 1):
            if not self.training and repeat == self.exit:
                return [self.heads[str(repeat)](levels)]
            if self.training and str(repeat) in self.heads:
                maps.append(self.heads[str(repeat)](levels))
        return maps
