"""A child: an EAST detector with a sampled pyramid, trained briefly on cached features."""

from collections import deque
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from glyphnas.detectors.east.family import East
from glyphnas.detectors.east.network import EastDetector
from glyphnas.evaluation.icdar2015 import best_threshold
from glyphnas.inference.decoding import decode_words
from glyphnas.search_space.architecture import Architecture
from glyphnas.training import shared_weights
from glyphnas.training.features import CacheEntry, FeatureCache
from glyphnas.training.hardware import find_hardware
from glyphnas.training.loop import Budget, Learner
from glyphnas.training.tensors import load_tensors

SCHEDULE = replace(shared_weights.SCHEDULE, rate=4e-3)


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

    def train(self, architecture: Architecture, steps: int, seed: int) -> EastDetector:
        """Children with one seed see the same batches, so that only their pyramids differ."""
        family = East(architecture)
        child = family.build(self._cache.channels)
        child.load_state_dict({name: self._start[name] for name in child.state_dict()})
        learner = Learner(self._hardware.place(child), family.loss, SCHEDULE, self._hardware)
        deque(learner.fit(partial(self._cache.batch, seed), Budget(steps)), maxlen=0)
        return child

    def reward(self, architecture: Architecture, steps: int, seed: int) -> float:
        """The ICDAR 2015 F-measure on the validation pictures, at the child's best threshold."""
        child, decoder = self.train(architecture, steps, seed).eval(), East(architecture).decoder
        truths, found = [], []
        for inputs, factors, words in self._cache.pictures():
            truths.append(words)
            found.append(decode_words(decoder, self._hardware.maps(child, inputs), factors))
        return best_threshold(truths, found)[1].f
