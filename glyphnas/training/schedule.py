"""The optimiser, and its learning rate over a run."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import nn

from glyphnas.training.muon import Muon

WARM_UP = 0.05


@dataclass(frozen=True)
class Schedule:
    """`decay` is fitted to the budget, after a warm-up that the papers do not have.

    `exponential` is NEAST's ×0.9 after each tenth, and `steps` R-YOLO's ÷10 at 80% and 90%.
    """

    optimizer: Literal["muon", "adamw", "sgd"] = "adamw"
    rate: float = 4e-3
    backbone_rate: float = 1e-3
    weight_decay: float = 0.05
    decay: Literal["linear", "exponential", "steps"] = "linear"

    def factor(self, spent: float) -> float:
        """Of the peak rates, when `spent` of the budget is."""
        decayed = {
            "linear": (1 - spent) / (1 - WARM_UP),
            "exponential": 0.9 ** int(10 * spent),
            "steps": 0.1 ** ((spent >= 0.8) + (spent >= 0.9)),
        }
        return min(0.1 + spent / WARM_UP, decayed[self.decay], 1)

    def make_optimizer(self, network: nn.Module) -> torch.optim.Optimizer:
        """Biases and norms are not decayed. Rates are tensors, which a CUDA graph can follow."""
        learning = [(name, p) for name, p in network.named_parameters() if p.requires_grad]
        device = learning[0][1].device
        groups = [
            {
                "params": [
                    p
                    for name, p in learning
                    if name.startswith("backbone.") == backbone and (p.ndim > 1) == decayed
                ],
                "lr": torch.zeros((), device=device),
                "peak": self.backbone_rate if backbone else self.rate,
                "weight_decay": self.weight_decay * decayed,
            }
            for backbone in (True, False)
            for decayed in (True, False)
        ]
        on_gpu = device.type == "cuda"
        if self.optimizer == "sgd":
            return torch.optim.SGD(groups, momentum=0.9, fused=on_gpu)
        kind = Muon if self.optimizer == "muon" else torch.optim.AdamW
        return kind(groups, betas=(0.9, 0.99), fused=True, capturable=on_gpu)
