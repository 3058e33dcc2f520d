"""EAST's own neck."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from glyphnas.detectors.layers import ConvNorm, extended, padded, resize

STRIDES = 4, 8, 16, 32
WIDTHS = 128, 64, 32


class UMerge(nn.Module):
    """From the coarsest level, three times: upsample, concatenate, 1×1 and 3×3 convolution.

    The paper's last 3×3 convolution is the head's first.
    """

    width = WIDTHS[-1]

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        coarsest, *finer = reversed(padded(channels, len(STRIDES)))
        self.merges = nn.ModuleList(
            nn.Sequential(
                ConvNorm(above + beside, width, 1), nn.ReLU(), ConvNorm(width, width, 3), nn.ReLU()
            )
            for above, beside, width in zip((coarsest, *WIDTHS), finer, WIDTHS, strict=False)
        )

    def forward(self, features: Sequence[Tensor]) -> Iterator[list[Tensor]]:
        x, *finer = reversed(extended(features, len(STRIDES)))
        for merge, beside in zip(self.merges, finer, strict=True):
            x = merge(torch.cat([resize(x, -1), beside], 1))
        yield [x]
