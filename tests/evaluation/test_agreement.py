import numpy as np
import pytest
from scipy.stats import kendalltau

from glyphnas.evaluation.agreement import advise, kendall_tau, measure_agreement


def test_tau_agrees_with_scipy_with_ties():
    for seed in range(20):
        first, second = np.random.default_rng(seed).integers(6, size=(2, 15))
        assert kendall_tau(first, second) == pytest.approx(kendalltau(first, second).statistic)


@pytest.mark.parametrize(
    ("errors", "full_noise", "advice"),
    [
        ((0.002, 0.002, 0.002), 0.01, "could end there"),
        ((1, 0.002, 0.002), 0.01, "Keep the rungs"),
        ((1, 1, 0.002), 0.01, "Make the last of --rungs longer"),
        ((1, 1, 1), 0.2, "no reward can rank them"),
    ],
)
def test_the_advice_follows_the_evidence(errors, full_noise, advice):
    truth, random = np.linspace(0.6, 0.8, 30), np.random.default_rng(0)
    agreements = {
        name: measure_agreement(truth[:, None] + random.normal(0, error, (30, 2)), truth)
        for name, error in zip(("short", "long", "final"), errors, strict=True)
    }
    assert all(each.interval[0] <= each.tau <= each.interval[1] for each in agreements.values())
    assert [each.noise for each in agreements.values()] == pytest.approx(errors, rel=0.4)
    assert advice in advise(agreements, "long", truth, full_noise)
