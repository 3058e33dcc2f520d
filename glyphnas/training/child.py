"""A child: an EAST detector with a sampled pyramid, trained briefly on cached features."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from glyphnas.detectors.east import FeatureDetector
from glyphnas.detectors.pyramid import Pyramid
from glyphnas.search_space.architecture import Architecture
from glyphnas.training import shared_weights
from glyphnas.training.features import CacheEntry, FeatureCache
from glyphnas.training.hardware import find_hardware
from glyphnas.training.loop import Budget, adamw, fit
from glyphnas.training.tensors import load_tensors
from glyphnas.training.validation import validate

RATE = 4e-3


@dataclass(frozen=True)
class Nursery:
    """What all the children of one search have in common."""

    cache: CacheEntry
    shared_weights: Path
    device: str


class ChildTrainer:
    """Holds the mapped cache and the shared weights, and changes neither."""

    def __init__(self, nursery: Nursery) -> None:
        self._hardware = find_hardware(nursery.device)
        self._cache = FeatureCache(nursery.cache, self._hardware)
        self._start, _ = load_tensors(nursery.shared_weights, shared_weights.KIND)

    def train(self, architecture: Architecture, steps: int, seed: int) -> FeatureDetector:
        """Children with one seed see the same batches, so that only their pyramids differ."""
        child = FeatureDetector(Pyramid.of(architecture, self._cache.channels))
        child.load_state_dict({name: self._start[name] for name in child.state_dict()})
        child = self._hardware.place(child)
        optimizer = adamw([(child, RATE)], shared_weights.WEIGHT_DECAY)
        batch_at = partial(self._cache.batch, seed)
        deque(fit(child, optimizer, batch_at, Budget(steps=steps), self._hardware), maxlen=0)
        return child

    def reward(self, child: FeatureDetector) -> float:
        """The ICDAR 2015 F-measure on the validation pictures, at the child's best threshold."""
        stride = child.pyramid.frame.strides[0]
        return validate(child.eval(), self._cache.pictures(), stride, self._hardware)[1].f
