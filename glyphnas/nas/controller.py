"""The policy: an LSTM that emits a pyramid's decisions one at a time."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from glyphnas.search_space.space import Decisions, Space

HIDDEN = 32


class Strings(NamedTuple):
    """(B, L) decisions, and for each a bit for every choice that was legal."""

    decisions: Tensor
    legal: Tensor


class Controller(nn.Module):
    """Each decision is fed back as the next input, and illegal choices are masked.

    Each position has its own embedding and output layer, since one number means a node in one
    place and a level in the next. The output layers start at zero: the first policy is uniform.
    """

    def __init__(self, space: Space) -> None:
        super().__init__()
        self.space = space
        self.embedding = nn.Embedding(space.length * space.options, HIDDEN)
        self.lstm = nn.LSTM(HIDDEN, HIDDEN, batch_first=True)
        self.weight = nn.Parameter(torch.zeros(space.length, HIDDEN, space.options))
        self.bias = nn.Parameter(torch.zeros(space.length, space.options))

    @torch.no_grad()
    def sample(self, count: int, generator: torch.Generator) -> Strings:
        """Step by step, where torch's whole LSTM would spend five times its work on starting."""
        rows: list[list[int]] = [[] for _ in range(count)]
        state, last, masks = [torch.zeros(count, HIDDEN)] * 2, torch.zeros(count).long(), []
        for position in range(self.space.length):
            masks.append(torch.tensor([self._legal(row) for row in rows]))
            inputs = self.embedding(position * self.space.options + last)
            state = list(torch.lstm_cell(inputs, state, *self.lstm.parameters()))
            logits = torch.addmm(self.bias[position], state[0], self.weight[position])
            chances = self._masked(logits, masks[-1]).exp()
            last = torch.multinomial(chances, 1, generator=generator)[:, 0]
            for row, choice in zip(rows, last.tolist(), strict=True):
                row.append(choice)
        return Strings(torch.tensor(rows), torch.stack(masks, 1))

    def encode(self, strings: Sequence[Decisions]) -> Strings:
        masks = [[self._legal(string[:i]) for i in range(len(string))] for string in strings]
        return Strings(torch.tensor(strings), torch.tensor(masks))

    def forward(self, strings: Strings) -> tuple[Tensor, Tensor]:
        """The log-probability and the summed entropy of each string: two (B,) tensors."""
        log_p = self.distributions(strings)
        chosen = log_p.gather(2, strings.decisions[..., None])
        return chosen.sum((1, 2)), -(log_p.exp() * log_p).sum((1, 2))

    def distributions(self, strings: Strings) -> Tensor:
        """(B, L, options) log-probabilities, each given the decisions before it."""
        before = nn.functional.pad(strings.decisions[:, :-1], (1, 0))
        places = torch.arange(self.space.length) * self.space.options
        hidden, _ = self.lstm(self.embedding(places + before))
        logits = torch.einsum("blh,lho->blo", hidden, self.weight) + self.bias
        return self._masked(logits, strings.legal)

    def allowed(self, legal: Tensor) -> Tensor:
        return (legal[..., None] >> torch.arange(self.space.options) & 1).bool()

    def _masked(self, logits: Tensor, legal: Tensor) -> Tensor:
        return logits.masked_fill(~self.allowed(legal), -1e9).log_softmax(-1)

    def _legal(self, made: Sequence[int]) -> int:
        return _bits(*self.space.choices(made))


@lru_cache(maxsize=4096)
def _bits(*choices: int) -> int:
    return sum(1 << choice for choice in choices)
