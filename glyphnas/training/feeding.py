"""Batches for full training. A GPU takes them faster than one core can cut them."""

import gc
import math
import multiprocessing
from collections.abc import Callable, Iterator
from itertools import count

import cv2
import numpy as np
import psutil
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from glyphnas.data.crops import CropStream
from glyphnas.training.course import Course
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Batch
from glyphnas.training.team import Team

MOST_HELPERS = 8
MEMORY_SHARE = 0.25  # of what is free, for decoded pictures that the helpers share


class Batches(Dataset[list[Tensor]]):
    """A step's pixels, then its targets.

    A team's members take equal parts of each, for which the batch is rounded up.
    """

    def __init__(self, course: Course, team: Team) -> None:
        self._blueprint, self._team = course.blueprint, team
        recipe, sizing = course.blueprint.recipe, course.blueprint.sizing
        self.stream = CropStream(course.train, sizing, recipe.crops, course.seed)
        self._part = math.ceil(recipe.batch / team.size)

    def __getitem__(self, step: int) -> list[Tensor]:
        team = self._team
        crops = self.stream.take((step * team.size + team.rank) * self._part, self._part)
        pixels = torch.from_numpy(np.stack([crop.pixels for crop in crops]))
        return [pixels, *self._blueprint.family.targets(team.labels(crops))]


def helpers_for(hardware: Hardware, team: Team) -> int:
    """None on a CPU, whose cores train, or in a team, whose members exchange each step's labels."""
    can_fork = "fork" in multiprocessing.get_all_start_methods()
    wanted = hardware.on_gpu and team.size == 1 and can_fork
    return min(MOST_HELPERS, torch.get_num_threads()) if wanted else 0


def feed(batches: Batches, start: int, hardware: Hardware, helpers: int) -> Callable[[int], Batch]:
    """For each step in turn, from `start`."""
    steps = count(start)
    made = _helped(batches, steps, hardware, helpers) if helpers else (batches[n] for n in steps)

    def batch_at(_: int) -> Batch:
        pixels, *targets = (x.to(hardware.device, non_blocking=True) for x in next(made))
        return Batch(pixels, targets)

    return batch_at


def _helped(
    batches: Batches, steps: Iterator[int], hardware: Hardware, helpers: int
) -> Iterator[list[Tensor]]:
    batches.stream.hold_all(MEMORY_SHARE * psutil.virtual_memory().available)
    gc.collect()  # a forked process that freed CUDA's garbage would abort
    yield from DataLoader(
        batches,
        batch_size=None,
        sampler=steps,
        num_workers=helpers,
        pin_memory=hardware.on_gpu,
        worker_init_fn=lambda _: cv2.setNumThreads(0),
        multiprocessing_context="fork",
    )
