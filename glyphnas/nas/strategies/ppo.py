"""The LSTM controller, trained by proximal policy optimisation, as NAS-FPN's was."""

import torch

from glyphnas.nas.policy import ENTROPY_WEIGHT, Episodes, PolicySearch

EPOCHS = 4
CLIP = 0.5  # on a whole string's ratio, and so wider than the usual 0.2 on one action's


class Ppo(PolicySearch):
    """The clipped objective of Schulman et al. A string is one action, so it needs no critic."""

    rate = 0.007

    def improve(self, episodes: Episodes) -> None:
        for _ in range(EPOCHS):
            log_p, entropy = self.controller(episodes.strings)
            ratio = (log_p - episodes.log_p_then).clamp(max=1).exp()
            clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
            gain = torch.minimum(ratio * episodes.advantage, clipped * episodes.advantage)
            self.optimizer.zero_grad()
            (-(gain + ENTROPY_WEIGHT * entropy).mean()).backward()
            self.optimizer.step()
