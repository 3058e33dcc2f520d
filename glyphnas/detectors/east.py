"""EAST's head on a pyramid: NEAST."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from glyphnas.detectors.backbone import Backbone, BackboneChoice
from glyphnas.detectors.layers import ConvNorm, resize
from glyphnas.detectors.pyramid import Pyramid
from glyphnas.search_space.architecture import Architecture

HEAD_WIDTH = 32


class EastHead(nn.Module):
    """A pyramid's outputs to raw (B, h, w, 6) maps at its finest level: see `inference.rbox`.

    The paper's head reads the finest output alone, which leaves most cells without a gradient.
    This one reads the sum of them all.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.blend = ConvNorm(width, HEAD_WIDTH, 3)
        self.predict = nn.Linear(HEAD_WIDTH, 6)
        with torch.no_grad():
            self.predict.weight.normal_(std=0.01)
            self.predict.bias.copy_(torch.tensor([-3, *[math.log(12), math.log(30)] * 2, 0]))

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        x = levels[-1]
        for finer in reversed(levels[:-1]):
            x = resize(x, -1).add_(finer)
        return self.predict(self.blend(x.relu_()).relu_().permute(0, 2, 3, 1))


class FeatureDetector(nn.Module):
    """All that follows the backbone, which is the whole of a search's child."""

    def __init__(self, pyramid: Pyramid) -> None:
        super().__init__()
        self.pyramid = pyramid
        self.head = EastHead(pyramid.frame.width)

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        return self.head(self.pyramid(features))


class Neast(nn.Module):
    """(B, H, W, 3) RGB bytes to raw maps. H and W are multiples of the coarsest stride."""

    def __init__(self, architecture: Architecture, choice: BackboneChoice, pretrained: bool):
        super().__init__()
        self.backbone = Backbone(choice, architecture.frame.strides, pretrained)
        self.detector = FeatureDetector(Pyramid.of(architecture, self.backbone.channels))

    def forward(self, pictures: Tensor) -> Tensor:
        return self.detector(self.backbone(pictures))
