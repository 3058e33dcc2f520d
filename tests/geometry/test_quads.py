from itertools import permutations

import numpy as np
import pytest
import shapely

from glyphnas.geometry.quads import quad_area, quad_shape, to_quad

RECTANGLE = [[10, 10], [90, 10], [90, 30], [10, 30]]
DIAMOND = [[50, 20], [80, 50], [50, 80], [20, 50]]


@pytest.mark.parametrize("quad", [RECTANGLE, DIAMOND])
def test_every_order_of_four_corners_gives_one_quad(quad):
    for order in permutations(quad):  # other first corners, counter-clockwise, bow-ties
        assert to_quad(order).tolist() == quad


def test_a_diamond_has_its_own_area_and_not_that_of_its_bounds():
    assert quad_area(DIAMOND) == 1800


def test_a_concave_quad_keeps_its_outline():
    dart = [[0, 0], [100, 0], [30, 10], [0, 40]]
    assert quad_area(to_quad(dart[::-1])) == shapely.Polygon(dart).area


def test_a_long_line_of_text_is_one_box():
    assert quad_shape(to_quad([[0, 0], [900, 0], [900, 30], [0, 30]])) == (900, 30, 0)


@pytest.mark.parametrize("corners", [[[5, 5]] * 4, [[0, 0], [3, 3], [6, 6], [9, 9]]])
def test_a_box_of_no_area_stays_finite(corners):
    assert quad_area(to_quad(corners)) == pytest.approx(0, abs=1e-4)


def test_other_polygons_become_the_rectangle_that_shapely_finds():
    generator = np.random.default_rng(0)
    for corners in [3, 5, 6, 14] * 20:
        polygon = generator.uniform(0, 300, (corners, 2)) + 5000
        tightest = shapely.MultiPoint(polygon).minimum_rotated_rectangle
        quad = to_quad(polygon)
        assert quad_area(quad) == pytest.approx(tightest.area, rel=1e-3)
        assert shapely.Polygon(quad).buffer(0.01).contains(shapely.MultiPoint(polygon))
