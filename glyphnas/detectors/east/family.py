"""EAST and NEAST, put together from their options."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import torch
from torch import Tensor

from glyphnas.data.augmentation import Crop
from glyphnas.detectors.east.losses import BoxLoss, ScoreLoss, east_loss
from glyphnas.detectors.east.network import EastDetector
from glyphnas.detectors.east.targets import east_targets
from glyphnas.detectors.necks import u_merge
from glyphnas.detectors.necks.fpn import fpn
from glyphnas.detectors.necks.pyramid import pyramid
from glyphnas.inference.east import EastDecoder, Geometry, Merging
from glyphnas.search_space.architecture import Architecture

STACKS = {"pyramid": pyramid, "fpn": fpn}


@dataclass(frozen=True)
class EastOptions:
    """With `anytime`, every repeat of the pyramid gets a head."""

    neck: str = "pyramid"
    geometry: Geometry = "rbox"
    score_loss: ScoreLoss = "dice"
    box_loss: BoxLoss = "giou"
    decoder: Merging = "regions"
    anytime: bool = False

    def __post_init__(self) -> None:
        if self.neck not in (necks := [*STACKS, "u-merge"]):
            raise ValueError(f"east.neck must be {' or '.join(necks)}, found {self.neck!r}")
        if self.geometry == "quad" and self.decoder != "lanms":
            raise ValueError("the quad geometry needs `decoder: lanms`")


@dataclass(frozen=True)
class East:
    steady: ClassVar[bool] = True
    architecture: Architecture
    options: EastOptions = field(default_factory=EastOptions)

    @property
    def strides(self) -> tuple[int, ...]:
        return self.architecture.frame.strides if self.options.neck in STACKS else u_merge.STRIDES

    @property
    def exits(self) -> range:
        repeats = self.architecture.frame.repeats if self.options.neck in STACKS else 1
        return range(1 if self.options.anytime else repeats, repeats + 1)

    @property
    def decoder(self) -> EastDecoder:
        return EastDecoder(self.strides[0], self.options.geometry, self.options.decoder)

    def build(self, channels: Sequence[int]) -> EastDetector:
        stack = STACKS.get(self.options.neck)
        neck = stack(self.architecture, channels) if stack else u_merge.UMerge(channels)
        return EastDetector(neck, neck.width, self.options.geometry, self.exits)

    def targets(self, crops: Sequence[Crop]) -> list[Tensor]:
        return [east_targets(crops, self.strides[0], self.options.geometry)]

    def loss(self, maps: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
        kinds = self.options.geometry, self.options.score_loss, self.options.box_loss
        return torch.stack([east_loss(each, targets[0], *kinds) for each in maps]).mean()
