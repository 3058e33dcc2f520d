"""R-YOLO and upright YOLOv4, put together from their options."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from glyphnas.data.augmentation import Crop
from glyphnas.detectors.yolo.losses import yolo_loss
from glyphnas.detectors.yolo.network import YoloDetector
from glyphnas.detectors.yolo.targets import yolo_targets
from glyphnas.inference.yolo import PAPERS_OVERLAP, Anchors, YoloDecoder

STRIDES = 4, 8, 16, 32
RATIOS = 2.0, 5.0, 8.0
ANGLES = 0.0, -30.0, -60.0, -90.0


@dataclass(frozen=True)
class YoloOptions:
    """`widths` are the neck's channels at strides 4 to 32, and `depth` that of its blocks."""

    heads: Literal[3, 4] = 4
    widths: tuple[int, ...] = (32, 48, 64, 96)
    depth: int = 0
    anchors: Literal["fitted", "paper"] = "fitted"
    dense: bool = True
    box_weight: float = 4
    nms: Literal["rdiou", "rotated"] = "rdiou"
    nms_overlap: float = PAPERS_OVERLAP
    upright: bool = False

    def __post_init__(self) -> None:
        if len(self.widths) != len(STRIDES) or not all(0 < w <= 2048 for w in self.widths):
            raise ValueError("widths must be four numbers from 1 to 2048")
        if self.nms_overlap >= 1:
            raise ValueError("nms_overlap must be under 1")


def choose_anchors(options: YoloOptions, boxes: NDArray[np.float64]) -> Anchors:
    """The paper's, or quantiles of the words' shorter sides and ratios, from (N, 3) `boxes`.

    The paper does not define its scales: they are taken as the shorter side, which is the stride.
    """
    strides, angles = STRIDES[-options.heads :], (0.0, -90.0) if options.upright else ANGLES
    if options.anchors == "paper":
        return Anchors(strides, strides, RATIOS, angles)
    short, long = np.sort(boxes[:, :2], axis=1).T
    scales = np.geomspace(np.quantile(short, 0.1), np.quantile(short, 0.98), len(strides))
    ratios = np.quantile(long / short, [0.15, 0.55, 0.92])
    return Anchors(
        strides, tuple(scales.round(1).tolist()), tuple(ratios.round(2).tolist()), angles
    )


@dataclass(frozen=True)
class Yolo:
    steady: ClassVar[bool] = False
    anchors: Anchors
    options: YoloOptions

    @property
    def strides(self) -> tuple[int, ...]:
        return self.anchors.strides

    @property
    def decoder(self) -> YoloDecoder:
        options = self.options
        return YoloDecoder(
            self.anchors, options.nms == "rdiou", options.upright, options.nms_overlap
        )

    def build(self, channels: Sequence[int]) -> YoloDetector:
        widths = self.options.widths[-len(self.strides) :]
        return YoloDetector(channels, widths, self.options.depth, self.anchors.shapes.shape[1])

    def targets(self, crops: Sequence[Crop]) -> list[Tensor]:
        return yolo_targets(crops, self.anchors, self.options.upright, self.options.dense)

    def loss(self, maps: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
        return yolo_loss(maps, targets, self.options.box_weight)
