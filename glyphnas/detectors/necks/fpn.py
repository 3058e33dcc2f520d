"""The plain feature pyramid of Lin et al."""

from collections.abc import Sequence

from torch import Tensor, nn

from glyphnas.detectors.layers import ConvNorm, resize
from glyphnas.detectors.necks.stack import Stack
from glyphnas.search_space.architecture import Architecture, Frame


class TopDown(nn.Module):
    """Its 3×3 convolutions have a merging cell's ReLU and batch norm, so that repeats stack."""

    def __init__(self, frame: Frame) -> None:
        super().__init__()
        self.smooth = nn.ModuleList(ConvNorm(frame.width, frame.width, 3) for _ in frame.strides)

    def forward(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        sums = [inputs[-1]]
        for finer in reversed(inputs[:-1]):
            sums.insert(0, finer + resize(sums[0], -1))
        return [smooth(x.relu()) for smooth, x in zip(self.smooth, sums, strict=True)]


def fpn(architecture: Architecture, channels: Sequence[int]) -> Stack:
    """Only the architecture's frame is used."""
    frame = architecture.frame
    return Stack(frame, channels, (TopDown(frame) for _ in range(frame.repeats)))
