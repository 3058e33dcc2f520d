"""PVANet (Kim et al. 2016), the backbone of the EAST paper, which timm does not have."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

STRIDES = 4, 8, 16, 32
CHANNELS = 64, 128, 256, 384


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


def _active(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Module:
    return _conv(inputs, outputs, kernel, stride).append(nn.ReLU())


class ConcatenatedReLU(nn.Module):
    """A convolution of half the width, joined by its own negation, then scaled and shifted."""

    def __init__(self, inputs: int, half: int, kernel: int, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, half, kernel, stride, kernel // 2, bias=False)
        self.norm = nn.BatchNorm2d(2 * half)

    def forward(self, x: Tensor) -> Tensor:
        x = self.conv(x)
        return self.norm(torch.cat([x, -x], 1)).relu()


class Residual(nn.Module):
    """Branches side by side, joined by a 1×1 convolution, and added to the input."""

    def __init__(
        self, branches: list[nn.Module], joined: int, inputs: int, outputs: int, stride: int
    ) -> None:
        super().__init__()
        self.branches, self.join = nn.ModuleList(branches), _conv(joined, outputs, 1)
        self.shortcut = nn.Identity() if inputs == outputs else _conv(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        joined = self.join(torch.cat([branch(x) for branch in self.branches], 1))
        return (joined + self.shortcut(x)).relu()


def _plain(inputs: int, outputs: int, stride: int) -> nn.Module:
    half = 3 * outputs // 8
    branch = nn.Sequential(_active(inputs, half, 1, stride), ConcatenatedReLU(half, half, 3))
    return Residual([branch], 2 * half, inputs, outputs, stride)


def _inception(inputs: int, outputs: int, stride: int) -> nn.Module:
    three, five = outputs // 2, {256: 48, 384: 64}[outputs]
    narrowed = 48 if (inputs, outputs) == (128, 256) else three // 2
    branches = [
        _active(inputs, 64, 1, stride),
        nn.Sequential(_active(inputs, narrowed, 1, stride), _active(narrowed, three, 3)),
        nn.Sequential(
            _active(inputs, five // 2, 1, stride),
            _active(five // 2, five, 3),
            _active(five, five, 3),
        ),
    ]
    if stride == 2:
        branches.append(nn.Sequential(nn.MaxPool2d(3, 2, 1), _active(inputs, 128, 1)))
    return Residual(branches, 64 + three + five + 128 * (stride == 2), inputs, outputs, stride)


class Pvanet(nn.Module):
    """The maps of the stages at `indices`. Batch norm follows each convolution, as in ResNet."""

    def __init__(self, indices: Sequence[int]) -> None:
        super().__init__()
        self.indices = indices
        self.stem = nn.Sequential(ConcatenatedReLU(3, 16, 7, 2), nn.MaxPool2d(3, 2, 1))
        self.stages = nn.ModuleList()
        for index in range(max(indices) + 1):
            block, width = _plain if index < 2 else _inception, CHANNELS[index]
            first = block(CHANNELS[index - 1], width, 2) if index else block(32, width, 1)
            others = (block(width, width, 1) for _ in range(3 if index else 2))
            self.stages.append(nn.Sequential(first, *others))

    def forward(self, x: Tensor) -> list[Tensor]:
        x, maps = self.stem(x), []
        for stage in self.stages:
            maps.append(x := stage(x))
        return [maps[index] for index in self.indices]
