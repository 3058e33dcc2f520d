import numpy as np
import pytest

from glyphnas.nas.jobs import Result
from glyphnas.nas.ledger import Ledger


def values(screens, longer):
    ledger = Ledger()
    for steps, rewards in ((100, screens), (400, longer)):
        for name, reward in enumerate(rewards):
            ledger.add((name,), Result(str(name), steps, 0, False, 1, reward))
    return ledger.values()


def test_the_longest_training_counts_and_the_others_follow_its_line():
    screens = np.linspace(0.9, 0.1, 40)
    assert values(screens, 0.5 + screens[:20] / 2) == pytest.approx(0.5 + screens / 2, abs=0.002)


def test_a_screen_that_says_nothing_stops_counting():
    screens = np.linspace(0.9, 0.1, 40)
    assert np.ptp(values(screens, [0.7] * 20)) < 0.1 * np.ptp(screens)


def test_longer_training_alone_is_no_advantage():
    assert values([0.5, 0.5], [0.8]) == pytest.approx([0.8, 0.8])
