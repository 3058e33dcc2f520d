"""Muon (Jordan et al. 2024): each matrix moves along its momentum, made nearly orthogonal."""

from functools import reduce
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
QUINTIC, ITERATIONS = (3.4445, -4.775, 2.0315), 3
ADAM_SIZE = 0.2  # the usual root mean square of Adam's update, so that one rate suits both
NARROWEST = 16  # channels: a stem, a depthwise convolution or a last layer has fewer


class Muon(torch.optim.AdamW):
    """What is no wide matrix or convolution is left to AdamW.

    torch's own takes no convolutions, and works in bf16, which many CPUs only emulate.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            kept = 1 - group["lr"] * group["weight_decay"]
            for weight in group["params"]:
                if weight.grad is not None and _is_wide(weight):
                    direction = self._direction(weight, weight.grad)
                    weight.mul_(kept).addcmul_(direction, group["lr"], value=-1)
                    weight.grad = None
        return super().step(closure)

    def _direction(self, weight: Tensor, gradient: Tensor) -> Tensor:
        """With Nesterov's look ahead. Channels go last, as they lie in memory."""
        if not (state := self.state[weight]):  # AdamW loads no state without a step count
            state |= {"step": weight.new_zeros(()), "momentum": torch.zeros_like(weight)}
        momentum = state["momentum"].lerp_(gradient, 1 - MOMENTUM)
        ahead = gradient.lerp_(momentum, MOMENTUM).movedim(1, -1)
        return orthogonalised(ahead.flatten(1), ADAM_SIZE).reshape(ahead.shape).movedim(-1, 1)


def _is_wide(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.shape[:2]) >= NARROWEST


def orthogonalised(matrix: Tensor, size: float) -> Tensor:
    """With its larger singular values evened out, and entries of about `size`.

    The Newton-Schulz steps run on the Gram matrix, a ninth of a 3×3 convolution's own.
    """
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T, size).T
    a, b, c = QUINTIC
    gram = matrix @ matrix.T
    scale = gram.double().norm().float().clamp(min=1e-30)  # float's squares would underflow
    gram /= scale
    factors: list[Tensor] = []
    for _ in range(ITERATIONS):
        gram = factors[-1] @ gram @ factors[-1] if factors else gram
        factors.append(torch.addmm(gram, gram, gram, beta=b, alpha=c))
        factors[-1].diagonal().add_(a)
    return reduce(torch.mm, factors) * (size * (matrix.shape[1] / scale).sqrt()) @ matrix
