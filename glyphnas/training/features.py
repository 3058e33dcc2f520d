"""The frozen backbone's features of training crops and validation pictures, cached on disk."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glyphnas.data.augmentation import Cropping
from glyphnas.data.crops import CropStream
from glyphnas.data.identity import digest, samples_digest
from glyphnas.data.records import Sample, Word
from glyphnas.data.sizing import Sizing
from glyphnas.detectors.backbone import Backbone, BackboneChoice, backbone_identity
from glyphnas.detectors.east.targets import east_targets
from glyphnas.inference.preparation import prepare
from glyphnas.training.cache_folder import claim_entry
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Batch
from glyphnas.training.tensors import load_tensors, save_tensors

CONTENTS = 1  # part of the key: raise it when crops, targets or features change
CROPPING = Cropping(width=256, height=256)
BATCH = 8
SHARD = 32  # crops a file
CROPS_A_PICTURE = 8
MAX_PICTURES = 100
CROP_BYTES = 2304 * 2**20
PICTURE_BYTES = 1536 * 2**20


class Held(NamedTuple):
    """A validation picture: its features, its (x, y) scaling, and its labels."""

    inputs: list[Tensor]
    factors: NDArray[np.float32]
    words: Sequence[Word]


@dataclass(frozen=True)
class CacheEntry:
    """The first so many files of a cache folder: all that a worker needs to know of the data."""

    folder: Path
    shards: int
    pictures: int

    def shard(self, index: int) -> Path:
        return self.folder / f"crops-{index:04}.safetensors"

    def picture(self, index: int) -> Path:
        return self.folder / f"picture-{index:04}.safetensors"


class FeatureSource:
    """Makes the cache's files. Each depends only on the key and its index."""

    def __init__(
        self,
        train: Sequence[Sample],
        validation: Sequence[Sample],
        sizing: Sizing,
        choice: BackboneChoice,
        strides: tuple[int, ...],
        hardware: Hardware,
    ) -> None:
        # In the order of their hashes, so that the first few are a fair sample.
        self._validation = sorted(validation, key=lambda sample: sample.digest)
        self._sizing, self._choice, self._strides = sizing, choice, strides
        self._hardware = hardware
        self._crops = CropStream(train, sizing, CROPPING, seed=0, window=32, crops_a_picture=2)
        self._most_shards = math.ceil(len(train) * CROPS_A_PICTURE / SHARD)
        settings = [
            astuple(sizing),
            backbone_identity(choice),
            astuple(CROPPING),
            strides,
            CONTENTS,
        ]
        key = digest([samples_digest(train), samples_digest(validation), settings])
        self._folder = claim_entry(key, CROP_BYTES + PICTURE_BYTES)

    def build(self, seconds: float, report: Callable[[float], None]) -> CacheEntry:
        """As much as the size limits and `seconds` allow, crops and pictures in step."""
        deadline = time.monotonic() + seconds
        first = self.restore(1, 1)
        most_shards = min(self._most_shards, CROP_BYTES // first.shard(0).stat().st_size)
        most_pictures = min(MAX_PICTURES, len(self._validation))
        entry, picture_bytes = first, first.picture(0).stat().st_size
        while time.monotonic() < deadline:
            done = entry.shards / most_shards, entry.pictures / most_pictures
            report(min(done))
            if min(done) >= 1:
                break
            if done[0] <= done[1]:
                entry = self.restore(entry.shards + 1, entry.pictures)
            else:
                entry = self.restore(entry.shards, entry.pictures + 1)
                picture_bytes += entry.picture(entry.pictures - 1).stat().st_size
                fitting = PICTURE_BYTES * entry.pictures // picture_bytes
                most_pictures = max(1, min(MAX_PICTURES, len(self._validation), fitting))
        return entry

    def restore(self, shards: int, pictures: int) -> CacheEntry:
        """Exactly this much, making the files that are missing."""
        entry = CacheEntry(self._folder, shards, pictures)
        for index in range(shards):
            if not entry.shard(index).exists():
                self._write_shard(entry.shard(index), index)
        for index in range(pictures):
            if not entry.picture(index).exists():
                self._write_picture(entry.picture(index), self._validation[index])
        return entry

    def _write_shard(self, path: Path, index: int) -> None:
        crops = self._crops.take(index * SHARD, SHARD)
        features = self._features(np.stack([crop.pixels for crop in crops]))
        targets = east_targets(crops, self._strides[0])
        save_tensors(path, "features", features | {"targets": targets})

    def _write_picture(self, path: Path, sample: Sample) -> None:
        pixels, factors = prepare(sample.pixels(), self._sizing, self._strides[-1])
        words = [(word.polygon.tolist(), word.ignored) for word in sample.words]
        features = self._features(pixels[None])
        save_tensors(path, "features", features, factors=factors.tolist(), words=words)

    def _features(self, pixels: NDArray[np.uint8]) -> dict[str, Tensor]:
        with torch.inference_mode(), self._hardware.autocast():
            batches = torch.from_numpy(pixels).to(self._hardware.device).split(BATCH)
            levels = zip(*map(self._backbone, batches), strict=True)
            return {
                f"level{level}": torch.cat(parts).permute(0, 2, 3, 1).bfloat16()
                for level, parts in enumerate(levels)
            }

    @cached_property
    def _backbone(self) -> Backbone:
        backbone = Backbone(self._choice, self._strides, pretrained=True)
        backbone.freeze()
        return self._hardware.place(backbone)


class FeatureCache:
    """An entry's files, mapped. On a CPU with bf16, a batch is a view of the mapping."""

    def __init__(self, entry: CacheEntry, hardware: Hardware) -> None:
        self._hardware = hardware
        self._shards = []
        for index in range(entry.shards):
            tensors, _ = load_tensors(entry.shard(index), "features")
            self._shards.append(
                Batch(self._levels(tensors), [tensors["targets"].to(hardware.device)])
            )
        self._pictures = []
        for index in range(entry.pictures):
            tensors, details = load_tensors(entry.picture(index), "features")
            words = [Word(np.array(points), ignored=flag) for points, flag in details["words"]]
            factors = np.array(details["factors"], np.float32)
            self._pictures.append(Held(self._levels(tensors), factors, words))

    @property
    def channels(self) -> list[int]:
        return [level.shape[1] for level in self._shards[0].inputs]

    def batch(self, seed: int, step: int) -> Batch:
        """Each pass goes through every batch once, in an order that the seed fixes."""
        count = len(self._shards) * SHARD // BATCH
        order = np.random.default_rng([seed, step // count]).permutation(count)
        shard, start = divmod(int(order[step % count]) * BATCH, SHARD)
        features, (targets,) = self._shards[shard]
        rows = slice(start, start + BATCH)
        return Batch([level[rows].to(self._hardware.dtype) for level in features], [targets[rows]])

    def pictures(self) -> Iterator[Held]:
        for held in self._pictures:
            yield held._replace(inputs=[level.to(self._hardware.dtype) for level in held.inputs])

    def _levels(self, tensors: dict[str, Tensor]) -> list[Tensor]:
        names = sorted(name for name in tensors if name.startswith("level"))
        return [tensors[name].to(self._hardware.device).permute(0, 3, 1, 2) for name in names]
