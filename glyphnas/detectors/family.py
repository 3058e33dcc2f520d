"""What training and detection need to know of a kind of detector."""

from collections.abc import Sequence
from typing import ClassVar, Protocol

from torch import Tensor, nn

from glyphnas.data.augmentation import Crop
from glyphnas.detectors.backbone import Backbone
from glyphnas.inference.decoding import Decoder


class Family(Protocol):
    steady: ClassVar[bool]  # its targets have fixed shapes, and its loss stays on the device

    @property
    def strides(self) -> tuple[int, ...]:
        """Of the levels that it reads. A picture's sides must be multiples of the last."""

    @property
    def decoder(self) -> Decoder: ...

    def build(self, channels: Sequence[int]) -> nn.Module:
        """All that follows the backbone: its features in, a list of raw (B, h, w, …) maps out."""

    def targets(self, crops: Sequence[Crop]) -> list[Tensor]: ...

    def loss(self, maps: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor: ...


class Network(nn.Module):
    """(B, H, W, 3) RGB bytes to a family's raw maps."""

    def __init__(self, backbone: Backbone, family: Family) -> None:
        super().__init__()
        self.backbone = backbone
        self.detector = family.build(backbone.channels)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        return list(self.detector(self.backbone(pictures)))
