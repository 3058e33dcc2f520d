from random import Random

import numpy as np
import pytest

from glyphnas.data.records import Word
from glyphnas.geometry.rotated import box_corners, turn
from glyphnas.inference.order import in_reading_order


@pytest.mark.parametrize("slant", [0, 0.3, -0.3])
def test_a_slanted_page_reads_line_by_line(slant):
    random = Random(0)
    places = [(70.0 * x, 30.0 * y + random.uniform(-3, 3)) for y in range(5) for x in range(8)]
    boxes = np.array([(*turn(x, y, slant), 60, 20, slant) for x, y in places])
    words = [Word(quad) for quad in box_corners(boxes)]
    assert in_reading_order(random.sample(words, len(words))) == words
