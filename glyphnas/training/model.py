"""A trained model's folder: `model.json` says what it is, and `model.safetensors` holds weights."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from glyphnas.data.pictures import Pixels
from glyphnas.data.sizing import Sizing
from glyphnas.detectors.backbone import BackboneChoice
from glyphnas.detectors.east import Neast
from glyphnas.errors import InputError
from glyphnas.files import read_document, stamp, write_json
from glyphnas.inference.detector import Detector
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.documents import architecture_from_json, architecture_to_json
from glyphnas.training.hardware import Hardware
from glyphnas.training.tensors import load_tensors, save_tensors
from glyphnas.training.validation import output_maps

CARD = "model.json"
WEIGHTS = "model.safetensors"
VERSION = 1


@dataclass(frozen=True)
class Blueprint:
    """All that it takes to build the network and feed it."""

    architecture: Architecture
    backbone: BackboneChoice
    frozen: int
    sizing: Sizing

    def build(self, pretrained: bool) -> Neast:
        network = Neast(self.architecture, self.backbone, pretrained)
        network.backbone.freeze(self.frozen)
        return network


def save_model(
    folder: Path, network: Neast, blueprint: Blueprint, threshold: float, training: dict[str, Any]
) -> None:
    """The card comes last, so a folder that has one is complete."""
    save_tensors(folder / WEIGHTS, "weights", network.state_dict())
    card = {
        "model": "neast",
        "architecture": architecture_to_json(blueprint.architecture),
        "backbone": asdict(blueprint.backbone),
        "frozen": blueprint.frozen,
        "sizing": asdict(blueprint.sizing),
        "threshold": threshold,
        "training": training,
    }
    write_json(folder / CARD, stamp("model", VERSION) | card)


def read_card(folder: Path) -> dict[str, Any]:
    if not (folder / CARD).is_file():
        raise InputError(f"{folder}: not a model: expected the folder that `glyphnas train` wrote")
    return read_document(folder / CARD, "model", VERSION)


def load_detector(folder: Path, hardware: Hardware) -> Detector:
    card = read_card(folder)
    try:
        architecture = architecture_from_json(card["architecture"], folder / CARD)
        choice, sizing = BackboneChoice(**card["backbone"]), Sizing(**card["sizing"])
        network = Blueprint(architecture, choice, card["frozen"], sizing).build(pretrained=False)
        threshold = float(card["threshold"])
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder / CARD}: damaged: {error!r}") from None
    try:
        network.load_state_dict(load_tensors(folder / WEIGHTS, "weights")[0])
    except RuntimeError:
        raise InputError(f"{folder / WEIGHTS}: holds another network than {CARD} says") from None
    network.backbone.freeze()
    network = hardware.place(network.eval())

    def run(pixels: Pixels) -> NDArray[np.float32]:
        return output_maps(network, torch.from_numpy(pixels)[None].to(hardware.device), hardware)

    return Detector(run, architecture.frame.strides, sizing, threshold)
