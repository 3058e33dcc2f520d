"""All that one full training needs, so that any process on any node can take it on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from glyphnas.data.records import Sample
from glyphnas.detectors.family import Network
from glyphnas.training.blueprint import Blueprint
from glyphnas.training.loop import Budget
from glyphnas.training.model import load_network


@dataclass(frozen=True)
class Course:
    """It starts from a saved model's weights in `start`, or else from the backbone's alone."""

    blueprint: Blueprint
    train: Sequence[Sample]
    validation: Sequence[Sample]
    budget: Budget
    seed: int
    backbone_weights: Path | None = None
    start: Path | None = None

    def first_network(self) -> Network:
        torch.manual_seed(self.seed)
        if self.start:
            return load_network(self.start, self.blueprint)
        return self.blueprint.build(self.backbone_weights)
