"""From a command's settings to the processes that train for it. Ray is imported only if used."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from glyphnas.experiments.settings.cluster import ClusterSettings
from glyphnas.experiments.settings.durations import parse_duration
from glyphnas.experiments.settings.search import SearchSettings
from glyphnas.nas.jobs import Executor, Job
from glyphnas.nas.worker import InProcessExecutor, Worker
from glyphnas.progress import Progress
from glyphnas.training.child import Nursery
from glyphnas.training.course import Course
from glyphnas.training.full import FullTraining
from glyphnas.training.hardware import Hardware, find_hardware
from glyphnas.training.team import Team

if TYPE_CHECKING:
    from glyphnas.cluster.placement import Demand

GPU_HEADROOM = 1.25  # for pyramids larger than the measured one


def own_hardware(settings: ClusterSettings) -> Hardware:
    """The driver need not have the GPUs of the cluster that it joins."""
    borrowed = settings.address and settings.device == "cuda"
    return find_hardware("auto" if borrowed else settings.device)


@contextmanager
def joined(settings: ClusterSettings) -> Iterator[None]:
    """Entered before any long work, so that a request which Ray cannot meet fails at once."""
    if settings.workers == 0:
        yield
        return
    from glyphnas.cluster.connection import connected
    from glyphnas.cluster.placement import living_nodes

    with connected(settings.address):
        _demand(settings).check(living_nodes())
        yield


@contextmanager
def executor_for(
    nursery: Nursery, trial: Job, settings: SearchSettings, progress: Progress
) -> Iterator[Executor]:
    """Inside `joined`. On GPUs, the `trial` job shows how many workers each one holds."""
    if settings.workers == 0:
        yield InProcessExecutor(Worker(nursery, settings.device))
        return
    from glyphnas.cluster.depot import Parcel, open_depot
    from glyphnas.cluster.executor import tune_executor
    from glyphnas.cluster.placement import living_nodes
    from glyphnas.cluster.trial import Hire, measure_gpu_share

    demand, threads = _demand(settings), torch.get_num_threads()
    with open_depot() as depot:
        hire: Hire = Parcel(partial(Worker, nursery), depot)
        if not settings.gpu_share and any(slot.gpus for slot in demand.slots(living_nodes())):
            share = GPU_HEADROOM * measure_gpu_share(hire, trial, settings.device)
            demand = replace(demand, gpu_share=min(1, max(demand.gpu_share, share)))
        torch.set_num_threads(1)  # the controller's idle threads would spin on the workers' cores
        try:
            with tune_executor(
                hire, demand, parse_duration(settings.child_timeout), progress
            ) as ex:
                yield ex
        finally:
            torch.set_num_threads(threads)


def take_courses(
    courses: Mapping[Path, Course], settings: ClusterSettings, together: bool, progress: Progress
) -> None:
    """Inside `joined`. Workers train each a model of its own, or all `together`."""
    if settings.workers == 0:
        for folder, course in courses.items():
            FullTraining(course, find_hardware(settings.device), Team()).run(folder, progress)
        return
    from glyphnas.cluster.trainings import train_side_by_side, train_together

    if together:
        for folder, course in courses.items():
            train_together(course, folder, _demand(settings), not settings.address, progress)
    elif courses:
        train_side_by_side(courses, _demand(settings), progress)


def _demand(settings: ClusterSettings) -> Demand:
    from glyphnas.cluster.placement import Demand

    share = getattr(settings, "gpu_share", None) or Demand.gpu_share
    crowd = not settings.address
    return Demand(settings.workers, settings.device, share, settings.autoscale, crowd)
