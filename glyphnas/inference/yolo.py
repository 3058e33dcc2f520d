"""R-YOLO's anchors, and its output maps to boxes.

A head's map is (h, w, A, 7): the box against its anchor, and the logits of confidence and class.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glyphnas.data.limits import MAX_WORDS
from glyphnas.geometry.rotated import QUARTER_TURN, box_corners
from glyphnas.inference.decoding import MAX_LOGARITHM, Maps, sigmoid

Floats = NDArray[np.floating]
CONFIDENCE, CLASS = 5, 6
MIN_LOGIT = -2.5
MAX_CANDIDATES = 20_000
PAPERS_OVERLAP = 0.4


@dataclass(frozen=True)
class Anchors:
    """Each head has one scale, the shorter side in pixels, at every ratio and angle (degrees)."""

    strides: tuple[int, ...]
    scales: tuple[float, ...]
    ratios: tuple[float, ...]
    angles: tuple[float, ...]

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Anchors:
        return cls(**{key: tuple(value) for key, value in document.items()})

    @cached_property
    def shapes(self) -> Floats:
        """(heads, A, 3): width, height and angle in radians."""
        kinds = list(product(self.ratios, np.radians(self.angles)))
        return np.array([[(s * ratio, s, angle) for ratio, angle in kinds] for s in self.scales])

    def boxes(self, head: int, places: NDArray[np.integer]) -> Floats:
        """(N, 5) anchor boxes for (N, 3) rows of row, column and anchor."""
        centres = (places[:, 1::-1] + 0.5) * self.strides[head]
        return np.column_stack([centres, self.shapes[head, places[:, 2]]])


def encode(boxes: Floats, anchors: Floats) -> Floats:
    """(N, 5) boxes against (N, 5) anchors. Of a rectangle's readings, the nearest is used."""
    readings = []
    for turns, sides in ((0, boxes[:, 2:4]), (1, boxes[:, 3:1:-1])):
        angle = boxes[:, 4] + turns * QUARTER_TURN - anchors[:, 4]
        angle = (angle + QUARTER_TURN) % np.pi - QUARTER_TURN
        readings.append(np.column_stack([np.log(sides / anchors[:, 2:4]), angle]))
    costs = [(reading**2).sum(axis=1, keepdims=True) for reading in readings]
    shift = (boxes[:, :2] - anchors[:, :2]) / anchors[:, 2:4]
    return np.column_stack([shift, np.where(costs[0] <= costs[1], *readings)])


def restore(codes: Floats, anchors: Floats) -> Floats:
    """The inverse of `encode`, with the angle brought within ±45°."""
    centres = anchors[:, :2] + codes[:, :2] * anchors[:, 2:4]
    sides = anchors[:, 2:4] * np.exp(codes[:, 2:4].clip(-MAX_LOGARITHM, MAX_LOGARITHM))
    angle = anchors[:, 4] + codes[:, 4]
    turns = np.rint(angle / QUARTER_TURN)
    sides = np.where(turns[:, None] % 2, sides[:, ::-1], sides)
    return np.column_stack([centres, sides, angle - turns * QUARTER_TURN])


@dataclass(frozen=True)
class YoloDecoder:
    """`penalised` is RDIoU-NMS, and otherwise plain rotated NMS. `upright` drops the angle."""

    anchors: Anchors
    penalised: bool = True
    upright: bool = False
    overlap: float = PAPERS_OVERLAP

    def __call__(self, maps: Maps) -> tuple[Floats, Floats]:
        from glyphnas.geometry.nms import suppress  # numba loads slowly

        boxes, scores = [], []
        for head, predicted in enumerate(maps):
            places = np.argwhere(predicted[..., CONFIDENCE] > MIN_LOGIT)
            cells = predicted[tuple(places.T)].astype(np.float64)
            cells[:, 4] *= not self.upright
            boxes.append(restore(cells, self.anchors.boxes(head, places)))
            scores.append(sigmoid(cells[:, CONFIDENCE]) * sigmoid(cells[:, CLASS]))
        score = np.concatenate(scores)
        best = np.argsort(-score)[:MAX_CANDIDATES]
        quads = box_corners(np.concatenate(boxes)[best])
        kept = suppress(quads, score[best], self.overlap, self.penalised, MAX_WORDS)
        return quads[kept], score[best][kept]
