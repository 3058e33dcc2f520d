"""A timm network as the source of a pyramid's inputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import timm
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from torch import Tensor, nn

from glyphnas.detectors.freezing import freeze_layers
from glyphnas.errors import GlyphnasError, InputError

WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class BackboneChoice:
    """A timm model, cut off after stride `deepest`."""

    name: str
    deepest: int


class Backbone(nn.Module):
    """(B, H, W, 3) RGB bytes to a (B, C, H/s, W/s) map for each of the strides that it has."""

    mean: Tensor
    std: Tensor

    def __init__(self, choice: BackboneChoice, strides: Sequence[int], pretrained: bool) -> None:
        super().__init__()
        indices = _stage_indices(choice, strides)
        options: dict[str, Any] = {"features_only": True, "out_indices": indices}
        if pretrained:
            options |= {"pretrained": True, "pretrained_cfg_overlay": {"file": _fetch(choice.name)}}
        self.stages = timm.create_model(choice.name, **options)
        self.channels: list[int] = self.stages.feature_info.channels()
        for name in ("mean", "std"):
            self.register_buffer(name, 255 * torch.tensor(self.stages.pretrained_cfg[name]))

    def forward(self, pictures: Tensor) -> list[Tensor]:
        device = pictures.device.type
        dtype = torch.bfloat16 if torch.is_autocast_enabled(device) else torch.float32
        rows = pictures.flatten(2).to(dtype)  # whole rows vectorise; runs of three values do not
        mean, std = (x.to(dtype).repeat(pictures.shape[2]) for x in (self.mean, self.std))
        return list(self.stages(rows.sub_(mean).div_(std).view(pictures.shape).permute(0, 3, 1, 2)))

    def freeze(self, stride: float = math.inf) -> None:
        """Stop training the layers at `stride` and finer. This changes the state dict's keys."""
        probe = torch.zeros(1, 3, 64, 64, device=self.mean.device)
        freeze_layers(self.stages, probe, stride)


def check_backbone(choice: BackboneChoice, strides: Sequence[int]) -> None:
    """Fail now, before a run's folder is tied to a backbone that cannot be had."""
    _stage_indices(choice, strides)
    _fetch(choice.name)


def _stage_indices(choice: BackboneChoice, strides: Sequence[int]) -> list[int]:
    if not timm.is_model(choice.name):
        raise InputError(f"backbone {choice.name}: timm has no model of that name")
    try:
        with torch.device("meta"):
            found = timm.create_model(choice.name, features_only=True).feature_info.reduction()
    except RuntimeError as error:
        raise InputError(f"backbone {choice.name}: {error}") from None
    wanted = [stride for stride in strides if stride <= min(choice.deepest, max(found))]
    if not wanted or not set(wanted) <= set(found):
        raise InputError(
            f"backbone {choice.name}: has features at strides {found}, "
            f"but the pyramid needs {wanted or list(strides)}"
        )
    return [found.index(stride) for stride in wanted]


def _fetch(name: str) -> str:
    """The weights' file. Once it is on this machine, the hub is not asked again."""
    repository = timm.models.get_pretrained_cfg(name).hf_hub_id
    if not repository:
        raise InputError(f"backbone {name}: timm has no pretrained weights for it")
    repository = repository.partition("@")[0]
    if isinstance(cached := try_to_load_from_cache(repository, WEIGHTS), str):
        return cached
    try:
        return hf_hub_download(repository, WEIGHTS)
    except OSError as error:
        raise GlyphnasError(
            f"backbone {name}: cannot download {repository} from huggingface.co: {error}"
        ) from None
