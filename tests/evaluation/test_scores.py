import pytest

from glyphnas.evaluation.scores import Score, Verdict, f_interval


def test_the_bootstrap_agrees_with_the_binomial_interval():
    verdicts = [Verdict(Score(hit, 1, 1, hit), (), (), ()) for hit in [0, 1] * 200]
    margin = 1.96 * (0.25 / 400) ** 0.5
    assert f_interval(verdicts) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.006)
