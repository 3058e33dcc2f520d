"""The policy: an LSTM that emits a pyramid's decisions one at a time."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor, nn

from glyphnas.search_space.space import Decisions, Space

HIDDEN = 32


class Controller(nn.Module):
    """Each decision is fed back as the next input, and illegal choices are masked.

    Each position has its own embedding and output layer, since one number means a node in one
    place and a level in the next. The output layers start at zero: the first policy is uniform.
    """

    def __init__(self, space: Space) -> None:
        super().__init__()
        self.space = space
        self.embedding = nn.Embedding(space.length * space.options, HIDDEN)
        self.lstm = nn.LSTMCell(HIDDEN, HIDDEN)
        self.weight = nn.Parameter(torch.zeros(space.length, HIDDEN, space.options))
        self.bias = nn.Parameter(torch.zeros(space.length, space.options))

    @torch.no_grad()
    def sample(self, random: Random) -> tuple[Decisions, float, float]:
        """Decisions, their log-probability, and the entropy summed along them."""
        made: Decisions = ()
        state, log_probability, entropy = None, 0.0, 0.0
        while len(made) < self.space.length:
            log_p, state = self._next([made], state)
            (choice,) = random.choices(range(self.space.options), log_p[0].exp().tolist())
            made = (*made, choice)
            log_probability += log_p[0, choice].item()
            entropy += _entropy(log_p).item()
        return made, log_probability, entropy

    def forward(self, strings: Sequence[Decisions]) -> tuple[Tensor, Tensor]:
        """The log-probability and the summed entropy of each string: two (B,) tensors."""
        state, chosen, entropies = None, [], []
        for position, column in enumerate(torch.tensor(strings).T):
            log_p, state = self._next([string[:position] for string in strings], state)
            chosen.append(log_p.gather(1, column[:, None])[:, 0])
            entropies.append(_entropy(log_p))
        return torch.stack(chosen).sum(0), torch.stack(entropies).sum(0)

    def _next(
        self, prefixes: Sequence[Decisions], state: tuple[Tensor, Tensor] | None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        position, options = len(prefixes[0]), self.space.options
        tokens = [position * options + (made[-1] if made else 0) for made in prefixes]
        hidden, cell = self.lstm(self.embedding(torch.tensor(tokens)), state)
        logits = torch.addmm(self.bias[position], hidden, self.weight[position])
        choices = [self.space.choices(made) for made in prefixes]
        legal = torch.tensor([[option in row for option in range(options)] for row in choices])
        return logits.masked_fill(~legal, -1e9).log_softmax(1), (hidden, cell)


def _entropy(log_p: Tensor) -> Tensor:
    return -(log_p.exp() * log_p).sum(1)
