"""Wide 3×3 convolutions by Winograd's F(4×4, 3×3) (Lavin and Gray 2016), for CPUs without bf16.

A tile of 4×4 outputs takes 36 products for each pair of channels, where the direct way takes 144.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

FEWEST_CHANNELS = 128  # with fewer, the transforms cost what the products save
FEWEST_TILES = 32  # with fewer, transforming the kernels does


def _matrix(*rows: Sequence[float]) -> Tensor:
    return torch.tensor(rows, dtype=torch.float32)


# The paper's Bᵀ, G and Aᵀ.
_INPUT = _matrix(
    (4, 0, -5, 0, 1, 0),
    (0, -4, -4, 1, 1, 0),
    (0, 4, -4, -1, 1, 0),
    (0, -2, -1, 2, 1, 0),
    (0, 2, -1, -2, 1, 0),
    (0, 4, 0, -5, 0, 1),
)
_KERNEL = _matrix(
    (1 / 4, 0, 0),
    (-1 / 6, -1 / 6, -1 / 6),
    (-1 / 6, 1 / 6, -1 / 6),
    (1 / 24, 1 / 12, 1 / 6),
    (1 / 24, -1 / 12, 1 / 6),
    (0, 0, 1),
)
_OUTPUT = _matrix(
    (1, 1, 1, 1, 1, 0), (0, 1, -1, 2, -2, 0), (0, 1, 1, 4, 4, 0), (0, 1, -1, 8, -8, 1)
)


class Winograd(TorchFunctionMode):
    """Inside it, the convolutions that learn and would gain take this way."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is torch.conv2d and not kwargs and _gains(*args):
            return _Convolution.apply(*args[:2])
        return func(*args, **(kwargs or {}))


def has_wide_kernels(network: nn.Module) -> bool:
    """Any other network would only pay for the mode's look at each call."""
    return any(map(_is_wide, network.parameters()))


def _is_wide(weight: Tensor) -> bool:
    learns_square = weight.requires_grad and weight.shape[2:] == (3, 3)
    return learns_square and min(weight.shape[:2]) >= FEWEST_CHANNELS


def _gains(x: Tensor, weight: Tensor, bias: Tensor | None = None, *layout: Any) -> bool:
    """`layout` is the stride, padding, dilation and groups."""
    return (
        layout == ((1, 1), (1, 1), (1, 1), 1)
        and bias is None
        and _is_wide(weight)
        and x.shape[2] % 4 == x.shape[3] % 4 == 0
        and x[:, 0].numel() >= 16 * FEWEST_TILES
    )


def _transform(matrix: Tensor, tiles: Tensor) -> Tensor:
    """Along each of the first two axes, which together may also come as one."""
    side = matrix.shape[1]
    return matrix @ (matrix @ tiles.contiguous().view(side, -1)).view(len(matrix), side, -1)


class _Convolution(torch.autograd.Function):
    """(B, C, H, W) and (K, C, 3, 3) to (B, K, H, W), channels last."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        b, c, h, w = x.shape
        tiles = F.pad(x.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1)).unfold(1, 6, 4).unfold(2, 6, 4)
        inputs = _transform(_INPUT, tiles.permute(4, 5, 0, 1, 2, 3)).view(36, -1, c)
        kernels = _transform(_KERNEL, weight.permute(2, 3, 0, 1)).view(36, -1, c)
        ctx.save_for_backward(inputs, kernels)
        tiles = _transform(_OUTPUT, inputs @ kernels.mT).view(4, 4, b, h // 4, w // 4, -1)
        y = torch.empty((b, len(weight), h, w), memory_format=torch.channels_last)
        _tiled(y).copy_(tiles)  # a view could not be changed in place by what follows
        return y

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        inputs, kernels = ctx.saved_tensors
        (b, k, h, w), c = gradient.shape, inputs.shape[2]
        products = _transform(_OUTPUT.T, _tiled(gradient)).view(36, -1, k)
        weight = _transform(_KERNEL.T, products.mT @ inputs).view(3, 3, k, c).permute(2, 3, 0, 1)
        tiles = _transform(_INPUT.T, products @ kernels).view(6, 6, b, h // 4, w // 4, c)
        padded = gradient.new_zeros(b, h + 4, w + 4, c).permute(0, 3, 1, 2)
        places = _tiled(padded)  # a tile's last two rows and columns lie on its neighbours
        places[:, :, :, :-1, :-1] = tiles[:4, :4]
        places[:2, :, :, 1:, :-1] += tiles[4:, :4]
        places[:, :2, :, :-1, 1:] += tiles[:4, 4:]
        places[:2, :2, :, 1:, 1:] += tiles[4:, 4:]
        return padded[:, :, 1 : h + 1, 1 : w + 1], weight


def _tiled(x: Tensor) -> Tensor:
    """A view of (B, C, H, W) as (4, 4, B, H/4, W/4, C)."""
    return x.unflatten(3, (-1, 4)).unflatten(2, (-1, 4)).permute(3, 5, 0, 2, 4, 1)
