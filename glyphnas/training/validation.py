"""The F-measure of a network at its best threshold: a child's reward, and a model's threshold."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glyphnas.data.records import Word
from glyphnas.evaluation.icdar2015 import best_threshold
from glyphnas.evaluation.scores import Score
from glyphnas.inference.rbox import decode
from glyphnas.training.hardware import Hardware


class Held(NamedTuple):
    """A validation picture: a network's input, its (x, y) scaling, and its labels."""

    inputs: Any
    factors: NDArray[np.float32]
    words: Sequence[Word]


def output_maps(
    network: Callable[[Any], Tensor], inputs: Any, hardware: Hardware
) -> NDArray[np.float32]:
    """The (h, w, 6) maps for a batch of one, from a network in evaluation mode."""
    with torch.inference_mode(), hardware.autocast():
        return network(inputs)[0].float().cpu().numpy()


def validate(
    network: Callable[[Any], Tensor], pictures: Iterable[Held], stride: int, hardware: Hardware
) -> tuple[float, Score]:
    truths, detections = [], []
    for picture in pictures:
        maps = output_maps(network, picture.inputs, hardware)
        truths.append(picture.words)
        detections.append(decode(maps, stride, picture.factors))
    return best_threshold(truths, detections)
