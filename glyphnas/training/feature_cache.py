"""Cached features, read as batches and pictures."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glyphnas.data.records import Word
from glyphnas.training.features import KIND, SHARD, CacheEntry
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Batch
from glyphnas.training.tensors import load_tensors

BATCH = 8
PICTURES_ON_GPU = 16  # at once


class Held(NamedTuple):
    """A held-out picture: its features, its (x, y) scaling, and its labels."""

    inputs: list[Tensor]
    factors: NDArray[np.float32]
    words: Sequence[Word]


class FeatureCache:
    """An entry's files, mapped. On a CPU with bf16, a batch is a view of the mapping."""

    def __init__(self, entry: CacheEntry, hardware: Hardware) -> None:
        self._entry, self._hardware = entry, hardware
        self._shards = [
            Batch(self._levels(tensors), [tensors["targets"].to(hardware.device)])
            for tensors, _ in (load_tensors(path, KIND) for path in entry.shards)
        ]
        self._rewarding = [self._held(path) for path in entry.rewarding]

    @property
    def channels(self) -> list[int]:
        return [level.shape[1] for level in self._shards[0].inputs]

    @property
    def batches(self) -> int:
        return len(self._shards) * SHARD // BATCH

    def batch(self, seed: int, step: int) -> Batch:
        """Each pass goes through every batch once, in an order that the seed fixes."""
        order = np.random.default_rng([seed, step // self.batches]).permutation(self.batches)
        shard, start = divmod(int(order[step % self.batches]) * BATCH, SHARD)
        features, (targets,) = self._shards[shard]
        rows = slice(start, start + BATCH)
        return Batch([level[rows].to(self._hardware.dtype) for level in features], [targets[rows]])

    def pictures(self, judging: bool) -> Iterator[tuple[list[Tensor], list[Held]]]:
        """A batch of features, and its pictures. A GPU gets neighbours of one size together."""
        most = PICTURES_ON_GPU if self._hardware.on_gpu else 1
        every = self._judging if judging else self._rewarding
        for _, alike in groupby(every, lambda held: held.inputs[0].shape):
            while group := list(islice(alike, most)):
                levels = zip(*(held.inputs for held in group), strict=True)
                joined = (torch.cat(parts) if parts[1:] else parts[0] for parts in levels)
                yield [level.to(self._hardware.dtype) for level in joined], group

    @cached_property
    def _judging(self) -> list[Held]:
        return [self._held(path) for path in self._entry.judging]

    def _held(self, path: Path) -> Held:
        tensors, details = load_tensors(path, KIND)
        words = [Word(np.array(points), ignored=flag) for points, flag in details["words"]]
        return Held(self._levels(tensors), np.array(details["factors"], np.float32), words)

    def _levels(self, tensors: dict[str, Tensor]) -> list[Tensor]:
        names = sorted(name for name in tensors if name.startswith("level"))
        return [tensors[name].to(self._hardware.device).permute(0, 3, 1, 2) for name in names]
