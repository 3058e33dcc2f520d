import numpy as np
import pytest

from glyphnas.data.records import Word


@pytest.fixture
def box():
    def upright(left, top, right, bottom, **fields):
        corners = [[left, top], [right, top], [right, bottom], [left, bottom]]
        return Word(np.array(corners, dtype=float), **fields)

    return upright
