import numpy as np
import pytest
import shapely

from glyphnas.evaluation.icdar2015 import best_threshold, curve, score


def by_the_book(truths, detections):
    """The protocol as it is worded: (matched, detections)."""
    wanted = [shapely.Polygon(word.polygon) for word in truths if not word.ignored]
    ignored = [shapely.Polygon(word.polygon) for word in truths if word.ignored]
    found = [shapely.Polygon(word.polygon) for word in detections]
    free = [d for d in found if all((d & region).area <= d.area / 2 for region in ignored)]
    counted = len(free)
    for truth in wanted:
        for index, detection in enumerate(free):
            if (truth & detection).area > (truth | detection).area / 2:
                del free[index]
                break
    return counted - len(free), counted


def test_every_point_of_the_curve_is_the_official_count_in_crowded_pictures(box):
    generator = np.random.default_rng(0)

    def crowded(**fields):
        x, y = generator.uniform(0, 25), generator.uniform(0, 4)
        return box(x, y, x + 20, y + 10, **fields)

    for _ in range(25):
        truths = [crowded(ignored=generator.random() < 0.1) for _ in range(6)]
        found = [crowded(score=round(generator.random(), 1)) for _ in range(8)]
        points = curve([truths], [found])
        for threshold, *counts in zip(
            points.scores, points.matched, points.detections, strict=True
        ):
            kept = [word for word in found if word.score >= threshold]
            assert tuple(counts) == by_the_book(truths, kept)


def test_exactly_half_is_neither_a_match_nor_dropped(box):
    truths = [box(0, 0, 20, 10), box(100, 0, 110, 10, ignored=True)]
    result = score([truths], [[box(0, 0, 10, 10), box(100, 0, 120, 10), box(101, 1, 105, 5)]])
    assert (result.matched, result.detections, result.truths) == (0, 2, 1)


def test_the_best_threshold_lies_between_the_last_hit_and_the_next_miss(box):
    truths = [[box(0, 0, 20, 10), box(0, 50, 20, 60)]]
    found = [
        box(0, 0, 20, 10, score=0.9),
        box(80, 0, 99, 9, score=0.8),
        box(0, 50, 20, 60, score=0.6),
        box(80, 50, 99, 59, score=0.2),
    ]
    threshold, result = best_threshold(truths, [found])
    assert (threshold, result.f) == pytest.approx((0.4, 0.8))
    assert curve(truths, [found]).average_precision == pytest.approx((1 + 2 / 3) / 2)


def test_nothing_detected_scores_zero_at_one_half(box):
    threshold, result = best_threshold([[box(0, 0, 20, 10)], []], [[], []])
    assert (threshold, result.f, result.truths) == (0.5, 0, 1)
