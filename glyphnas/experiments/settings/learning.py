"""The settings that every command which learns from labelled pictures has."""

from dataclasses import dataclass
from pathlib import Path

from glyphnas.errors import InputError


@dataclass(frozen=True, kw_only=True)
class LearningSettings:
    """
    Args:
        backbone: A timm model, or pvanet. Default: the recipe's, resnet18.a1_in1k.
        backbone_weights: hub, none, or a safetensors file.
        device: auto, cpu or cuda.
        seed: Fixes what is random.
        format: The labels' format, where more than one fits.
        classes: The classes that are text, where labels have classes. Default: all.
    """

    backbone: str | None = None
    backbone_weights: str | Path | None = None
    device: str = "auto"
    seed: int = 0
    format: str | None = None
    classes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_at_least(0, seed=self.seed)


def check_at_least(lowest: int, **values: int | None) -> None:
    for name, value in values.items():
        if value is not None and not lowest <= value < 2**31:
            raise InputError(f"{name} must be from {lowest} to {2**31 - 1}, found {value}")
