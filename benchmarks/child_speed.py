"""A child's crops a second against the plain way, in one run, on one thread.

    python benchmarks/child_speed.py DATA

The plain way trains the same detector on the same crops in fp32, with the backbone in the loop.
Its crops are cut beforehand, so neither side pays for a data loader.
"""

import math
import sys
import tempfile
import time
from collections import deque
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
import torch

from glyphnas.data.crops import CropStream
from glyphnas.data.dataset import open_dataset
from glyphnas.data.sizing import fit_sizing
from glyphnas.detectors.backbone import Backbone, BackboneChoice
from glyphnas.detectors.east.family import East
from glyphnas.detectors.east.targets import east_targets
from glyphnas.detectors.family import Network
from glyphnas.search_space.documents import load_architecture
from glyphnas.search_space.space import Space
from glyphnas.training.child import ChildTrainer, Nursery
from glyphnas.training.features import BATCH, CROPPING, FeatureCache, FeatureSource
from glyphnas.training.hardware import Hardware, find_hardware
from glyphnas.training.loop import Batch, Budget, Learner
from glyphnas.training.recipe import Recipe
from glyphnas.training.schedule import Schedule
from glyphnas.training.shared_weights import train_shared_weights

CHILD_STEPS, PLAIN_STEPS, PYRAMIDS = 100, 6, 7


def main(data: Path, scratch: Path) -> None:
    dataset, space, hardware = open_dataset(data), Space(), find_hardware("cpu")
    sizing = fit_sizing(dataset.train, Recipe.word_height)
    choice = BackboneChoice()
    source = FeatureSource(
        dataset.train, dataset.validation, sizing, choice, space.frame.strides, hardware
    )
    entry, weights = source.build(math.inf, lambda _: None), scratch / "shared.safetensors"
    cache = FeatureCache(entry, hardware)
    train_shared_weights(space, cache, Budget(50), 0, hardware, weights, lambda _: None)
    trainer = ChildTrainer(Nursery(entry, weights, "cpu"))
    crops = CropStream(dataset.train, sizing, CROPPING, 0).take(0, BATCH)
    batch = Batch(torch.from_numpy(np.stack([c.pixels for c in crops])), [east_targets(crops, 4)])
    fp32 = Hardware(hardware.device, torch.float32)

    torch.set_num_threads(1)
    random, ratios = Random(0), []
    sampled = [space.build(space.sample(random)) for _ in range(PYRAMIDS - 1)]
    print("pyramid      child  plain  ratio")
    for number, architecture in enumerate([load_architecture("nas-fpn"), *sampled]):
        family = East(architecture)
        plain = Network(Backbone(BackboneChoice(frozen=0), family.strides, True), family)
        learner = Learner(plain, family.loss, Schedule(), fp32)
        steps = learner.fit(lambda _: batch, Budget(PLAIN_STEPS + 1))
        first, last = next(steps), deque(steps, maxlen=1)[0]  # the first sets the kernels up
        slow = BATCH * PLAIN_STEPS / (last.seconds - first.seconds)
        began = time.monotonic()
        trainer.train(architecture, CHILD_STEPS, seed=0)
        fast = BATCH * CHILD_STEPS / (time.monotonic() - began)
        ratios.append(fast / slow)
        name = f"random {number}" if number else "nas-fpn"
        print(f"{name:10} {fast:7.0f} {slow:6.1f} {ratios[-1]:6.1f}")
    print(f"median {median(ratios):.1f}×, from {min(ratios):.1f} to {max(ratios):.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
