"""A child: an EAST detector with a sampled pyramid, trained on cached features."""

from collections import deque
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

import torch
from torch import nn

from glyphnas.data.records import Word
from glyphnas.detectors.east.family import East
from glyphnas.detectors.east.network import EastDetector
from glyphnas.evaluation.icdar2015 import best_threshold, judge
from glyphnas.evaluation.scores import Score, confidence
from glyphnas.inference.decoding import decode_words
from glyphnas.search_space.architecture import Architecture
from glyphnas.training import shared_weights
from glyphnas.training.feature_cache import FeatureCache
from glyphnas.training.features import CacheEntry
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Budget, Learner
from glyphnas.training.tensors import load_tensors

FROM_SCRATCH = shared_weights.SCHEDULE
FROM_SHARED = replace(FROM_SCRATCH, rate=4e-3)
# A child this brief keeps the shared convolutions around its pyramid, which saves it a quarter.
BRIEF_STEPS = 200


@dataclass(frozen=True)
class Nursery:
    """What all the children of one search have in common."""

    cache: CacheEntry
    shared_weights: Path


class ChildTrainer:
    """Holds the mapped cache and the shared weights, and changes neither.

    A child in the `final` starts from scratch, and is judged on pictures that gave no reward.
    """

    def __init__(self, nursery: Nursery, hardware: Hardware) -> None:
        self.hardware = hardware
        self._cache = FeatureCache(nursery.cache, hardware)
        self._shared, _ = load_tensors(nursery.shared_weights, shared_weights.KIND)

    def train(self, architecture: Architecture, steps: int, seed: int, final: bool) -> EastDetector:
        """Children with one seed see the same batches, so that only their pyramids differ."""
        torch.manual_seed(seed)
        family = East(architecture)
        child = family.build(self._cache.channels)
        if not final:
            shared_weights.inherit(child, self._shared)
        if not final and steps <= BRIEF_STEPS:
            for part in (child.neck.laterals, *(head.blend for head in child.heads.values())):
                cast(nn.Module, part).requires_grad_(False)
        schedule = FROM_SCRATCH if final else FROM_SHARED
        learner = Learner(self.hardware.place(child), family.loss, schedule, self.hardware)
        deque(learner.fit(partial(self._cache.batch, seed), Budget(steps), steady=True), maxlen=0)
        return child.eval()

    def score(
        self, architecture: Architecture, child: EastDetector, final: bool
    ) -> tuple[Score, list[tuple[Score, list[Word]]]]:
        """By ICDAR 2015, at the child's best threshold. In the final, also each picture's words."""
        decoder, truths, found = East(architecture).decoder, [], []
        for inputs, pictures in self._cache.pictures(judging=final):
            for maps, held in zip(self.hardware.maps(child, inputs), pictures, strict=True):
                truths.append(held.words)
                found.append(decode_words(decoder, maps, held.factors))
        threshold, score = best_threshold(truths, found)
        kept = ([word for word in words if confidence(word) >= threshold] for words in found)
        pairs = zip(truths, kept, strict=True) if final else ()
        return score, [(judge(wanted, words).score, words) for wanted, words in pairs]
