import math

import numpy as np
import pytest
from shapely import affinity, box

from glyphnas.geometry.rotated import tightest_box


@pytest.mark.parametrize(
    ("degrees", "expected"),
    [(0, (80, 20, 0)), (30, (80, 20, 30)), (-44, (80, 20, -44)), (60, (20, 80, -30))],
)
def test_the_angle_stays_within_an_eighth_of_a_turn(degrees, expected):
    found = tightest_box(np.array(affinity.rotate(box(10, 10, 90, 30), degrees).exterior.coords))
    assert (*found[:4], math.degrees(found.angle)) == pytest.approx((50, 20, *expected), abs=1e-3)
