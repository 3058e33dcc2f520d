"""A timm network, or PVANet, as the source of a neck's inputs.

timm takes seconds to import and a search's workers never need it, so functions import it.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from glyphnas.detectors import pvanet
from glyphnas.detectors.freezing import freeze_layers
from glyphnas.errors import GlyphnasError, InputError
from glyphnas.files import file_digest

PVANET = "pvanet"
HUB_FILE = "model.safetensors"
LONGEST_WAIT = 24 * 3600
IMAGENET = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}


@dataclass(frozen=True)
class BackboneChoice:
    """A model, cut off after stride `deepest`. Up to stride `frozen`, given weights do not learn.

    `weights` is `hub`, `none` or a safetensors file. `activation` replaces a timm model's own.
    """

    name: str = "resnet18.a1_in1k"
    deepest: int = 16
    frozen: int = 4
    weights: str = "hub"
    activation: str = ""


class Backbone(nn.Module):
    """(B, H, W, 3) RGB bytes to a (B, C, H/s, W/s) map for each of the strides that it has."""

    mean: Tensor
    std: Tensor

    def __init__(
        self, choice: BackboneChoice, strides: Sequence[int], weights: Path | None
    ) -> None:
        """Without the file of `weights`, it has the same layers, ready for a saved model's."""
        import timm

        super().__init__()
        indices = _stage_indices(choice, strides)
        if choice.name == PVANET:
            self.stages: nn.Module = pvanet.Pvanet(indices)
            self.channels, statistics = [pvanet.CHANNELS[index] for index in indices], IMAGENET
        else:
            options: dict[str, Any] = {"act_layer": choice.activation} if choice.activation else {}
            model = timm.create_model(
                choice.name, features_only=True, out_indices=indices, **options
            )
            if isinstance(
                model, timm.models.EfficientNetFeatures | timm.models.MobileNetV3Features
            ):
                del model.blocks[model.feature_info.get("stage")[-1] :]  # they would run unread
            self.stages = model
            self.channels, statistics = (
                model.feature_info.channels(),
                IMAGENET | model.pretrained_cfg,
            )
        for name in ("mean", "std"):
            self.register_buffer(name, 255 * torch.tensor(statistics[name]))
        if choice.weights != "none":
            if weights:
                self._load(weights, choice.name)
            self.freeze(choice.frozen)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        device = pictures.device.type
        dtype = torch.bfloat16 if torch.is_autocast_enabled(device) else torch.float32
        rows = pictures.flatten(2).to(dtype)  # whole rows vectorise; runs of three values do not
        mean, std = (x.to(dtype).repeat(pictures.shape[2]) for x in (self.mean, self.std))
        return list(self.stages(rows.sub_(mean).div_(std).view(pictures.shape).permute(0, 3, 1, 2)))

    def freeze(self, stride: float = math.inf) -> None:
        """Stop training the layers at `stride` and finer. This changes the state dict's keys."""
        probe = torch.zeros(1, 3, 128, 128, device=self.mean.device)
        freeze_layers(self.stages, probe, stride)

    def _load(self, file: Path, name: str) -> None:
        """timm flattens a model's first level of names when it cuts out the stages."""
        try:
            given = load_file(file)
            given |= {key.replace(".", "_", 1): value for key, value in given.items()}
            self.stages.load_state_dict({key: given[key] for key in self.stages.state_dict()})
        except (OSError, SafetensorError, KeyError, RuntimeError) as error:
            raise InputError(f"{file}: not safetensors weights of {name}: {error!r:.200}") from None


def backbone_identity(choice: BackboneChoice) -> dict[str, Any]:
    """With a local file's content in place of its name."""
    if choice.weights in ("hub", "none"):
        return asdict(choice)
    return asdict(choice) | {"weights": file_digest(Path(choice.weights))}


def weights_file(choice: BackboneChoice) -> Path | None:
    """Once the hub's file is on this machine, the hub is not asked again."""
    import timm
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    if choice.weights != "hub":
        return None if choice.weights == "none" else Path(choice.weights)
    if choice.name != PVANET:
        _timm_strides(choice.name)  # a misspelt name is called so
    described = timm.models.get_pretrained_cfg(choice.name)
    if not described or not described.hf_hub_id:
        raise InputError(
            f"backbone {choice.name}: the hub has no weights for it; "
            "give --backbone-weights a file, or none"
        )
    repository = described.hf_hub_id.partition("@")[0]
    cached = try_to_load_from_cache(repository, HUB_FILE)
    # The hub's client overflows on a timeout of weeks, which HF_HUB_ETAG_TIMEOUT can ask for.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, HUB_FILE))
    except OSError as error:
        raise GlyphnasError(
            f"backbone {choice.name}: cannot download {repository} from huggingface.co ({error}); "
            "give --backbone-weights its model.safetensors"
        ) from None


def _stage_indices(choice: BackboneChoice, strides: Sequence[int]) -> list[int]:
    found = list(pvanet.STRIDES) if choice.name == PVANET else _timm_strides(choice.name)
    wanted = [stride for stride in strides if stride <= min(choice.deepest, max(found))]
    if not wanted or not set(wanted) <= set(found):
        raise InputError(
            f"backbone {choice.name}: has features at strides {found}, "
            f"but the neck needs {wanted or list(strides)}"
        )
    return [found.index(stride) for stride in wanted]


def _timm_strides(name: str) -> list[int]:
    import timm

    if not timm.is_model(name):
        raise InputError(f"backbone {name}: timm has no model of that name")
    try:
        with torch.device("meta"):
            return list(timm.create_model(name, features_only=True).feature_info.reduction())
    except RuntimeError as error:
        raise InputError(f"backbone {name}: {error}") from None
