import pytest

from glyphnas.evaluation.deteval import curve, judge

WORD, HALVES = [(0, 0, 99, 9)], [(0, 0, 49, 9), (50, 0, 99, 9)]


@pytest.mark.parametrize(
    ("truths", "detections", "recall", "precision"),
    [
        (WORD, [(0, 0, 79, 9)], 1, 1),  # 80 of 100 columns, with both end pixels
        (WORD, [(0, 0, 78, 9)], 0, 0),
        (WORD, HALVES, 0.8, 0.8),
        (HALVES, WORD, 1, 1),
        (WORD, [*WORD, (95, 0, 300, 9)], 1, 0.5),
        (WORD, [], 0, 0),
        ([], WORD, 0, 0),
    ],
)
def test_matches_splits_and_merges_earn_their_credit(box, truths, detections, recall, precision):
    score = judge([box(*t) for t in truths], [box(*d) for d in detections]).score
    assert (score.recall, score.precision) == pytest.approx((recall, precision))


def test_a_detection_is_dropped_past_four_tenths_in_an_ignored_region(box):
    verdict = judge([box(0, 0, 40, 9, ignored=True)], [box(0, 0, 99, 9), box(1, 0, 100, 9)])
    assert (verdict.dropped, verdict.false) == ((0,), (1,))


def test_the_curve_scores_each_threshold_afresh(box):
    found = [box(*HALVES[0], score=0.9), box(*HALVES[1], score=0.3)]
    assert curve([[box(*WORD[0])]], [found]).recall.tolist() == [0, 0.8]
