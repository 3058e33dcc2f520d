"""The settings of training that were chosen by measurement: see docs/results.md."""

from dataclasses import dataclass, field

from glyphnas.data.crops import Cropping


@dataclass(frozen=True)
class Recipe:
    """How a full model is trained. A search's children see the same backbone and word size."""

    backbone: str = "resnet18.a1_in1k"
    deepest: int = 16  # the backbone is cut off after this stride
    frozen: int = 4  # and does not learn up to this one
    word_height: float = 24  # pixels, of the median word
    cropping: Cropping = field(default_factory=lambda: Cropping(width=256, height=128))
    batch: int = 16
    rate: float = 4e-3
    backbone_rate: float = 1e-3
    weight_decay: float = 0.05
