"""The one record that every label format is read into."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Word:
    """A labelled or detected piece of text.

    `polygon` is (K, 2): x and y in pixels from the picture's top left corner, clockwise.
    """

    polygon: NDArray[np.floating]
    text: str = ""
    ignored: bool = False
    score: float | None = None
