"""The LSTM controller, trained by REINFORCE."""

from glyphnas.nas.policy import ENTROPY_WEIGHT, Episodes, PolicySearch


class Reinforce(PolicySearch):
    """NEAST's eq. 2 to 4, with a baseline, normalised advantages and an entropy term.

    A result may come from an older policy, so it is weighted by a truncated importance ratio.
    """

    rate = 0.02

    def improve(self, episodes: Episodes) -> None:
        log_p, entropy = self.controller(episodes.strings)
        ratio = (log_p.detach() - episodes.log_p_then).exp().clamp(max=1)
        objective = ratio * episodes.advantage * log_p + ENTROPY_WEIGHT * entropy
        self.optimizer.zero_grad()
        (-objective.mean()).backward()
        self.optimizer.step()
