"""EAST's output map to boxes.

The map is (h, w, C). Its first channel is the score's logit, and the others are the geometry's:

- aabb: the logarithms of the distances in pixels to the top, right, bottom and left edge;
- rbox: those, in the box's own frame, and its angle in radians;
- quad: the x and y offsets to the four corners, clockwise, in units of `QUAD_UNIT` pixels.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from glyphnas.data.limits import MAX_WORDS
from glyphnas.geometry.quads import side_lengths
from glyphnas.geometry.rotated import corners_about
from glyphnas.inference.decoding import MAX_LOGARITHM, Maps, sigmoid
from glyphnas.inference.regions import support, vote_by_region

Floats = NDArray[np.floating]
Geometry = Literal["rbox", "aabb", "quad"]
Merging = Literal["regions", "lanms"]
QUAD_UNIT = 16
NMS_OVERLAP = 0.2


@dataclass(frozen=True)
class EastDecoder:
    stride: int
    geometry: Geometry = "rbox"
    merging: Merging = "regions"

    def __call__(self, maps: Maps) -> tuple[Floats, Floats]:
        text = maps[-1][..., 0] > 0
        if not text.any():
            return np.empty((0, 4, 2)), np.empty(0)
        cells = maps[-1][text].astype(np.float64)
        score = sigmoid(cells[:, 0])
        if self.geometry == "quad":
            offsets = QUAD_UNIT * cells[:, 1:].reshape(-1, 4, 2)
            return self._locality_aware_nms(self._centres(text)[:, None] + offsets, score)
        distances = np.exp(cells[:, 1:5].clip(-MAX_LOGARITHM, MAX_LOGARITHM)).T
        angles = cells[:, 5] if self.geometry == "rbox" else np.zeros(len(cells))
        if self.merging == "lanms":
            x, y = self._centres(text).T
            return self._locality_aware_nms(corners_about(x, y, distances, angles), score)
        return vote_by_region(text, score, distances, angles, self.stride, self.geometry == "rbox")

    def _centres(self, text: NDArray[np.bool_]) -> Floats:
        return (np.argwhere(text)[:, ::-1] + 0.5) * self.stride

    def _locality_aware_nms(self, quads: Floats, score: Floats) -> tuple[Floats, Floats]:
        """Merging along rows, then plain NMS. A box is scored by the cells that agree with it."""
        from glyphnas.geometry.nms import gather, merge_neighbours, suppress  # numba loads slowly

        rows, weights = merge_neighbours(quads.astype(float), score.astype(float), NMS_OVERLAP)
        best = rows[suppress(rows, weights, NMS_OVERLAP, False, MAX_WORDS)]
        width, height = side_lengths(best).T
        return best, support(gather(best, rows, weights), height, width, self.stride)
