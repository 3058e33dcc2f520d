"""The frozen backbone's features of training crops and held-out pictures, written to a cache."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glyphnas.data.augmentation import Cropping
from glyphnas.data.crops import CropStream
from glyphnas.data.identity import digest, fairly_ordered, samples_digest
from glyphnas.data.records import Sample
from glyphnas.data.sizing import Sizing, fit_cropping, scaled_boxes
from glyphnas.data.splits import set_aside_rewarding
from glyphnas.detectors.backbone import Backbone, BackboneChoice, backbone_identity, weights_file
from glyphnas.detectors.east.targets import east_targets
from glyphnas.inference.preparation import prepare
from glyphnas.training.cache_folder import claim_entry
from glyphnas.training.hardware import Hardware
from glyphnas.training.tensors import save_tensors

KIND = "features"
CONTENTS = 1  # part of the key: raise it when crops, targets or features change
MAX_CROP = 512, 256
SHARD = 32  # crops a file
CROPS_A_PICTURE = 8
MAX_JUDGING = 200


class Parts(NamedTuple):
    """A number for each part of a cache: files of crops, rewarding pictures, judging pictures."""

    shards: int
    rewarding: int
    judging: int


MAX_BYTES = Parts(1792 * 2**20, 768 * 2**20, 1280 * 2**20)


@dataclass(frozen=True)
class CacheEntry:
    """A cache's files: all that a worker needs to know of the data."""

    shards: tuple[Path, ...]
    rewarding: tuple[Path, ...]
    judging: tuple[Path, ...]

    @property
    def counts(self) -> Parts:
        return Parts(len(self.shards), len(self.rewarding), len(self.judging))


class FeatureSource:
    """Makes the cache's files. Each depends only on the key and its index.

    Rewards come from pictures set aside from `train`. The `validation` ones judge only the final.
    """

    def __init__(
        self,
        train: Sequence[Sample],
        validation: Sequence[Sample],
        sizing: Sizing,
        choice: BackboneChoice,
        strides: tuple[int, ...],
        hardware: Hardware,
    ) -> None:
        self._sizing, self._choice, self._strides = sizing, choice, strides
        self._hardware = hardware
        learning, rewarding = set_aside_rewarding(train)
        judging = fairly_ordered(validation)[:MAX_JUDGING]
        self._held = {"rewarding": rewarding, "judging": judging}
        fitted = fit_cropping(Cropping(), scaled_boxes(train, sizing), strides[-1])
        width, height = map(min, (fitted.width, fitted.height), MAX_CROP, strict=True)
        self.cropping = replace(fitted, width=width, height=height)
        self._crops = CropStream(learning, sizing, self.cropping, 0, window=32, crops_a_picture=4)
        shards = math.ceil(len(learning) * CROPS_A_PICTURE / SHARD)
        self._most = Parts(shards, len(rewarding), len(judging))
        settings = [astuple(sizing), backbone_identity(choice), astuple(self.cropping), strides]
        key = digest([samples_digest(train), samples_digest(validation), settings, CONTENTS])
        self._folder = claim_entry(key, sum(MAX_BYTES))

    def build(self, seconds: float, report: Callable[[float], None]) -> CacheEntry:
        """As much as the size limits and `seconds` allow, all parts in step."""
        deadline = time.monotonic() + seconds
        counts, sizes, done = [0, 0, 0], [0, 0, 0], [0.0, 0.0, 0.0]
        while min(done) < 1 and (time.monotonic() < deadline or not all(counts)):
            part = done.index(min(done))
            sizes[part] += self._file(Parts._fields[part], counts[part]).stat().st_size
            counts[part] += 1
            fitting = MAX_BYTES[part] * counts[part] // sizes[part]
            done[part] = counts[part] / max(1, min(self._most[part], fitting))
            report(min(done))
        return self.restore(Parts(*counts))

    def restore(self, counts: Parts) -> CacheEntry:
        """Exactly this much, making the files that are missing."""
        files = {
            part: tuple(self._file(part, index) for index in range(count))
            for part, count in counts._asdict().items()
        }
        return CacheEntry(**files)

    def _file(self, part: str, index: int) -> Path:
        path = self._folder / f"{part}-{index:04}.safetensors"
        if path.exists():
            return path
        if part in self._held:
            sample = self._held[part][index]
            pixels, factors = prepare(
                sample.pixels(), self._sizing.factor(*sample.size), self._strides[-1]
            )
            words = [(word.polygon.tolist(), word.ignored) for word in sample.words]
            save_tensors(
                path, KIND, self._features(pixels[None]), factors=factors.tolist(), words=words
            )
        else:
            crops = self._crops.take(index * SHARD, SHARD)
            features = self._features(np.stack([crop.pixels for crop in crops]))
            save_tensors(path, KIND, features | {"targets": east_targets(crops, self._strides[0])})
        return path

    def _features(self, pixels: NDArray[np.uint8]) -> dict[str, Tensor]:
        with torch.inference_mode(), self._hardware.autocast():
            batches = torch.from_numpy(pixels).to(self._hardware.device).split(8)
            levels = zip(*map(self.backbone, batches), strict=True)
            return {
                f"level{level}": torch.cat(parts).permute(0, 2, 3, 1).bfloat16()
                for level, parts in enumerate(levels)
            }

    @cached_property
    def backbone(self) -> Backbone:
        backbone = Backbone(self._choice, self._strides, weights_file(self._choice))
        backbone.freeze()
        return self._hardware.place(backbone)
