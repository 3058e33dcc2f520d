import numpy as np
import pytest
import shapely

from glyphnas.geometry.nms import merge_neighbours, paired_overlaps, suppress
from glyphnas.geometry.rotated import box_corners


def quads(*boxes):
    return box_corners(np.array(boxes, float) * [1, 1, 1, 1, np.pi / 180])


def random_quads(seed, count):
    return quads(
        *np.random.default_rng(seed).uniform((0, 0, 1, 1, -180), (60, 60, 90, 40, 180), (count, 5))
    )


def test_rotated_iou_agrees_with_shapely():
    first, second = random_quads(0, 3000), random_quads(1, 3000)
    a, b = shapely.polygons(first), shapely.polygons(second)
    expected = shapely.area(shapely.intersection(a, b)) / shapely.area(shapely.union(a, b))
    np.testing.assert_allclose(paired_overlaps(first, second, False), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("first", "second", "penalised", "expected"),
    [
        ((0, 0, 100, 20, 0.5), (0, 0, 100, 20, -0.5), False, 0.9559),
        ((0, 0, 10, 10, 0), (0, 0, 10, 10, 45), False, 0.7071),
        ((0, 0, 40, 10, 0), (12, 0, 40, 10, 0), False, 0.5385),
        ((0, 0, 40, 10, 0), (12, 0, 40, 10, 0), True, 0.4871),
        ((1e5, 1e5, 40, 10, 17), (1e5, 1e5, 40, 10, 17), False, 1),
        ((0, 0, 300, 10, 30), (-5.25, 9.0933, 300, 10, 30.001), False, 0),
        ((0, 0, 40, 10, 0), (0, 0, 0, 0, 0), False, 0),
    ],
)
def test_overlaps_that_other_toolkits_get_wrong(first, second, penalised, expected):
    (overlap,) = paired_overlaps(quads(first), quads(second), penalised)
    assert overlap == pytest.approx(expected, abs=5e-5)


def test_rdiou_spares_a_neighbour_that_plain_nms_drops():
    boxes, scores = (
        quads((0, 0, 40, 10, 0), (12, 0, 40, 10, 0), (11, 0, 40, 10, 0)),
        np.arange(3.0)[::-1],
    )
    assert suppress(boxes, scores.copy(), 0.5, False, 9).tolist() == [0]
    assert suppress(boxes, scores.copy(), 0.5, True, 9).tolist() == [0, 1]


def test_neighbours_in_a_row_merge_by_weight_whatever_corner_they_start_at():
    boxes = quads((0, 0, 40, 10, 0), (4, 0, 10, 40, 90), (100, 0, 40, 10, 0))
    merged, weights = merge_neighbours(boxes, np.array([1.0, 3, 1]), 0.2)
    np.testing.assert_allclose(merged, quads((3, 0, 40, 10, 0), (100, 0, 40, 10, 0)), atol=1e-9)
    assert weights.tolist() == [4, 1]
