"""A trained model's folder: `model.json` says what it is, and `model.safetensors` holds weights."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from glyphnas.data.pictures import Pixels
from glyphnas.detectors.east.network import EastDetector
from glyphnas.detectors.family import Network
from glyphnas.detectors.layers import fold_norms
from glyphnas.errors import InputError
from glyphnas.files import read_document, stamp, write_json
from glyphnas.inference.decoding import Maps
from glyphnas.inference.detector import Detector
from glyphnas.inference.model_folder import CARD, WEIGHTS
from glyphnas.training.blueprint import Blueprint
from glyphnas.training.hardware import Hardware
from glyphnas.training.replay import Replayed
from glyphnas.training.tensors import load_tensors, save_tensors

VERSION = 1
SAME_SIZES = 8  # pictures in a row, after which a CUDA graph is likely to pay


@dataclass(frozen=True)
class Card:
    """`thresholds` has one for each of the blueprint's exits. `training` says how it went."""

    blueprint: Blueprint
    thresholds: list[float]
    training: dict[str, Any]


def save_model(folder: Path, network: Network, card: Card) -> None:
    """The card comes last, so a folder that has one is complete."""
    save_tensors(folder / WEIGHTS, "weights", network.state_dict())
    results = {"thresholds": card.thresholds, "training": card.training}
    write_json(folder / CARD, stamp("model", VERSION) | card.blueprint.to_json() | results)


def read_card(folder: Path) -> Card:
    if not (path := folder / CARD).is_file():
        raise InputError(f"{folder}: not a model: expected the folder that `glyphnas train` wrote")
    document = read_document(path, "model", VERSION)
    try:
        thresholds = [float(threshold) for threshold in document["thresholds"]]
        return Card(Blueprint.from_json(document, path), thresholds, document["training"])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: damaged: {error!r}") from None


def load_network(weights: Path, blueprint: Blueprint) -> Network:
    network = blueprint.build(None)
    try:
        network.load_state_dict(load_tensors(weights, "weights")[0])
    except RuntimeError:
        raise InputError(f"{weights}: holds the weights of another network") from None
    return network


def load_parts(
    folder: Path, hardware: Hardware, exit: int | None = None
) -> tuple[Network, Detector]:
    """The network, ready to answer, and the detector around it."""
    card = read_card(folder)
    thresholds = dict(zip(card.blueprint.exits, card.thresholds, strict=False))
    exit = max(thresholds) if exit is None else exit
    if exit not in thresholds:
        raise InputError(
            f"{folder}: has no head after repeat {exit}, only after {list(thresholds)}"
        )
    network = load_network(folder / WEIGHTS, card.blueprint)
    detector = as_detector(network, card.blueprint, hardware, exit, thresholds[exit])
    return network, replace(detector, learned=tuple(card.training.get("learned", ())))


def as_detector(
    network: Network, blueprint: Blueprint, hardware: Hardware, exit: int, threshold: float
) -> Detector:
    """Takes the network over: its norms are folded, and it can no longer train."""
    network.backbone.freeze()
    fold_norms(network.eval())
    if isinstance(network.detector, EastDetector):
        network.detector.exit = exit

    replayed = Replayed(hardware.place(network), SAME_SIZES)

    def run(pixels: Pixels) -> Maps:
        return hardware.maps(replayed, torch.from_numpy(pixels)[None].to(hardware.device))[0]

    family = blueprint.family
    return Detector(run, family.decoder, family.strides[-1], blueprint.sizing, threshold)
