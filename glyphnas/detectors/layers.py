"""The small pieces that necks and heads are made of."""

from collections.abc import Sequence
from copy import deepcopy

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights


class ConvNorm(nn.Module):
    """A convolution and batch norm, which run as one convolution unless they are learning."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int | tuple[int, int],
        stride: int = 1,
        dilation: tuple[int, int] = (1, 1),
    ) -> None:
        super().__init__()
        rows, columns = (kernel, kernel) if isinstance(kernel, int) else kernel
        padding = rows // 2 * dilation[0], columns // 2 * dilation[1]
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        conv = self.conv
        if self.training and conv.weight.requires_grad:
            return self.norm(conv(x))
        return F.conv2d(x, *self._folded_weights(), conv.stride, conv.padding, conv.dilation)

    def folded(self) -> nn.Module:
        """Plain layers that do what it does outside training."""
        conv = deepcopy(self.conv)
        conv.weight, conv.bias = self._folded_weights()
        return conv

    def _folded_weights(self) -> tuple[nn.Parameter, nn.Parameter]:
        norm = self.norm
        assert norm.running_mean is not None and norm.running_var is not None
        statistics = norm.running_mean, norm.running_var, norm.eps
        return fuse_conv_bn_weights(self.conv.weight, None, *statistics, norm.weight, norm.bias)


def fold_norms(network: nn.Module) -> None:
    """Once and for all, for a network that will not train again."""
    for name, layer in list(network.named_modules()):
        if isinstance(layer, ConvNorm):
            network.set_submodule(name, layer.folded())


def resize(x: Tensor, levels: int) -> Tensor:
    """`levels` coarser by max-pooling, or finer by nearest neighbour if it is negative."""
    if levels > 0:
        return F.max_pool2d(x, 2**levels)
    with torch.autocast("cuda", enabled=False):  # it would make all that follows fp32
        return F.interpolate(x, scale_factor=2**-levels) if levels else x


def extended(maps: Sequence[Tensor], levels: int) -> list[Tensor]:
    """Levels past the backbone's last are max-pooled from it."""
    maps = list(maps)
    while len(maps) < levels:
        maps.append(resize(maps[-1], 1))
    return maps


def padded(channels: Sequence[int], levels: int) -> list[int]:
    """The channels of `extended` maps."""
    return [*channels, *[channels[-1]] * (levels - len(channels))]
