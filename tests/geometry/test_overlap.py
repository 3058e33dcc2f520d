import math

import pytest
import shapely
from shapely import affinity

from glyphnas.geometry.overlap import iou, rdiou


def box(x, y, width, height, degrees):
    upright = shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    return affinity.rotate(upright, degrees).exterior.coords[:4]


ACROSS = -10.5 * math.sin(math.radians(30)), 10.5 * math.cos(math.radians(30))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((0, 0, 100, 20, 0.5), (0, 0, 100, 20, -0.5), 0.9559),
        ((0, 0, 10, 10, 0), (0, 0, 10, 10, 45), 0.7071),
        ((0, 0, 40, 10, 0), (12, 0, 40, 10, 0), 0.5385),
        ((100_000, 99_999, 30, 8, 17), (100_000, 99_999, 30, 8, 17), 1),
        ((0, 0, 300, 10, 30), (*ACROSS, 300, 10, 30.001), 0),
        ((0, 0, 10, 0, 0), (0, 0, 10, 0, 0), 0),
    ],
)
def test_iou_of_rotated_boxes(first, second, expected):
    assert iou(box(*first), box(*second)) == pytest.approx(expected, abs=5e-5)


def test_rdiou_subtracts_the_distance_of_the_centres():
    assert rdiou(box(0, 0, 40, 10, 0), box(12, 0, 40, 10, 0)) == pytest.approx(0.4871, abs=5e-5)


def test_a_bow_tie_overlaps_like_its_rectangle():
    assert iou([[10, 10], [90, 30], [90, 10], [10, 30]], box(50, 20, 80, 20, 0)) == 1
