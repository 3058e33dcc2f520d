"""A child's crops a second against the plain way, in one run, on one thread.

    python benchmarks/child_speed.py DATA

The plain way trains the same detector on the same crops in fp32, with the backbone in the loop.
Its crops are cut beforehand, so neither side pays for a data loader. A child's reward costs its
100 steps and its scoring; the plain way's costs 400 steps, worked out from six, and no scoring.
"""

import sys
import tempfile
from collections import deque
from itertools import count, islice
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
import torch
from nursery import CHILD_STEPS, RECIPE, SPACE, feature_source, make_nursery

from glyphnas.data.crops import CropStream
from glyphnas.data.dataset import open_dataset
from glyphnas.data.sizing import fit_sizing
from glyphnas.detectors.backbone import Backbone, BackboneChoice, weights_file
from glyphnas.detectors.east.family import East
from glyphnas.detectors.east.targets import east_targets
from glyphnas.detectors.family import Network
from glyphnas.nas.jobs import Job
from glyphnas.nas.worker import Worker
from glyphnas.search_space.cost import pyramid_cost
from glyphnas.search_space.documents import load_architecture
from glyphnas.training.feature_cache import BATCH
from glyphnas.training.hardware import Hardware, find_hardware
from glyphnas.training.loop import Batch, Budget, Learner
from glyphnas.training.schedule import Schedule

PLAIN_STEPS, TIMED_STEPS, PYRAMIDS = 400, 6, 7


def main(data: Path, scratch: Path) -> None:
    dataset, hardware, choice = open_dataset(data), find_hardware("cpu"), RECIPE.backbone
    source = feature_source(dataset, hardware)
    sizing = fit_sizing(dataset.train, RECIPE.word_height)
    worker = Worker(make_nursery(source, hardware, scratch, Budget(600)), "cpu")
    crops = CropStream(dataset.train, sizing, source.cropping, 0).take(0, BATCH)
    batch = Batch(torch.from_numpy(np.stack([c.pixels for c in crops])), [east_targets(crops, 4)])
    fp32 = Hardware(hardware.device, torch.float32)

    torch.set_num_threads(1)
    random, speeds, costs = Random(0), [], []
    samples = (SPACE.build(SPACE.sample(random)) for _ in count())
    sampled = islice((a for a in samples if pyramid_cost(a).flops <= SPACE.max_flops), PYRAMIDS - 1)
    worker.run(Job(load_architecture("nas-fpn"), CHILD_STEPS, 0))  # maps the cache
    print("           crops a second       seconds for a reward")
    print("pyramid    child  plain  ratio  child  plain  ratio")
    for number, architecture in enumerate([load_architecture("nas-fpn"), *sampled]):
        family = East(architecture)
        backbone = Backbone(BackboneChoice(frozen=0), family.strides, weights_file(choice))
        learner = Learner(Network(backbone, family), family.loss, Schedule(), fp32)
        steps = learner.fit(lambda _: batch, Budget(TIMED_STEPS + 1))
        first, last = next(steps), deque(steps, maxlen=1)[0]  # the first sets the kernels up
        plain_step = (last.seconds - first.seconds) / TIMED_STEPS
        result = worker.run(Job(architecture, CHILD_STEPS, 0))
        child_step = (result.seconds - result.scoring) / CHILD_STEPS
        speeds.append(plain_step / child_step)
        costs.append(PLAIN_STEPS * plain_step / result.seconds)
        print(
            f"{f'random {number}' if number else 'nas-fpn':9} {BATCH / child_step:6.0f} "
            f"{BATCH / plain_step:6.1f} {speeds[-1]:6.1f} {result.seconds:6.2f} "
            f"{PLAIN_STEPS * plain_step:6.0f} {costs[-1]:6.0f}"
        )
    for name, ratios in (("crops a second", speeds), ("a reward", costs)):
        print(f"{name}: median {median(ratios):.1f}×, from {min(ratios):.1f} to {max(ratios):.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
