"""R-YOLO's heads, on PANet."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from glyphnas.detectors.layers import ConvNorm
from glyphnas.detectors.necks.panet import Panet, leaky


class YoloHead(nn.Module):
    """One level to a raw (B, h, w, A, 7) map, behind YOLOv4's spatial attention (SAM)."""

    def __init__(self, width: int, hidden: int, anchors: int) -> None:
        super().__init__()
        self.blend = leaky(width, hidden, 3)
        self.attention = ConvNorm(hidden, hidden, 1)
        self.predict = nn.Linear(hidden, 7 * anchors)
        with torch.no_grad():  # the anchor itself, rarely an object, and then surely text
            self.predict.weight.normal_(std=0.01)
            self.predict.bias.copy_(torch.tensor([0, 0, 0, 0, 0, -7, 4]).repeat(anchors))

    def forward(self, x: Tensor) -> Tensor:
        x = self.blend(x)
        x = x * self.attention(x).sigmoid()
        return self.predict(x.permute(0, 2, 3, 1)).unflatten(3, (-1, 7))


class YoloDetector(nn.Module):
    def __init__(self, channels: Sequence[int], widths: Sequence[int], depth: int, anchors: int):
        super().__init__()
        self.neck = Panet(channels, widths, depth)
        self.heads = nn.ModuleList(YoloHead(w, 2 * w if depth else w, anchors) for w in widths)

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        return [head(x) for head, x in zip(self.heads, self.neck(features), strict=True)]
