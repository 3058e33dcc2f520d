"""Guessing a pyramid's reward from those of its kin: a Gaussian process on the graphs' traits."""

import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product

import torch
from torch import Tensor

from glyphnas.search_space.space import Decisions, Space
from glyphnas.search_space.traits import Trait, traits

DIMENSIONS = 1024
REACHES = 1.0, 4.0  # of the kernel, in mean squared distances between children
NOISES = 0.05, 0.2, 0.8  # as shares of the values' variance
DARING = 0.5  # standard deviations of doubt that count in a pyramid's favour


class Predictor:
    """`values` have a variance near 1. A child's noise is divided by its `trust`."""

    def __init__(
        self, space: Space, strings: Sequence[Decisions], values: Tensor, trust: Tensor
    ) -> None:
        self._space, self._known = space, _vectors(space, strings)
        distances = torch.cdist(self._known, self._known).square()
        fits = []
        for reach, noise in product(REACHES, NOISES):
            scale = reach * distances.mean().item() + 1e-6
            kernel = reach * (-distances / scale).exp()
            factor = torch.linalg.cholesky(kernel + torch.diag(noise / trust))
            weights = torch.cholesky_solve(values[:, None], factor)[:, 0]
            surprise = values @ weights / 2 + factor.diagonal().log().sum()
            fits.append((surprise.item(), reach, scale, factor, weights))
        _, self._variance, self._scale, self._factor, self._weights = min(fits, key=lambda f: f[0])

    def promise(self, strings: Sequence[Decisions]) -> Tensor:
        """The expected value of each, and a little more where it is unlike any child so far."""
        distances = torch.cdist(self._known, _vectors(self._space, strings)).square()
        kernel = self._variance * (-distances / self._scale).exp()
        explained = torch.linalg.solve_triangular(self._factor, kernel, upper=False).square().sum(0)
        return self._weights @ kernel + DARING * (self._variance - explained).clamp(min=0).sqrt()


def _vectors(space: Space, strings: Sequence[Decisions]) -> Tensor:
    return torch.stack([_vector(space, decisions) for decisions in strings])


@lru_cache(maxsize=2048)
def _vector(space: Space, decisions: Decisions) -> Tensor:
    found = traits(space.build(decisions))
    places, amounts = torch.tensor([_place(t) for t in found]), torch.tensor(list(found.values()))
    return torch.bincount(places, amounts, DIMENSIONS).float()


@cache
def _place(trait: Trait) -> int:
    return zlib.crc32(repr(trait).encode()) % DIMENSIONS
