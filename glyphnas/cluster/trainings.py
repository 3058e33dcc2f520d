"""Full training on Ray: several models side by side, or one model on several workers."""

import logging
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Thread
from typing import Any

import ray
import torch.distributed

from glyphnas.cluster.connection import last_line, on_node
from glyphnas.cluster.depot import Parcel, open_depot, send_home
from glyphnas.cluster.placement import Demand, Slot, living_nodes
from glyphnas.cluster.trial import use_threads
from glyphnas.errors import GlyphnasError
from glyphnas.progress import Progress
from glyphnas.training.course import Course
from glyphnas.training.full import CHECKPOINT, FullTraining
from glyphnas.training.hardware import find_hardware
from glyphnas.training.team import DistributedTeam, Team

RETRIES = 3  # after a lost worker, from the last checkpoint
REPORT_SECONDS = 1


class _Board:
    """A Ray actor on the driver's node: how far each training is."""

    def __init__(self) -> None:
        self._latest: dict[Path, tuple[str, float, str]] = {}

    def post(self, folder: Path, update: tuple[str, float, str]) -> None:
        self._latest[folder] = update

    def read(self) -> dict[Path, tuple[str, float, str]]:
        return self._latest

    def checkpoint(self, folder: Path, depot: Any) -> Parcel[Path] | None:
        path = folder / CHECKPOINT
        return Parcel(path, depot) if path.exists() else None


@dataclass
class _Errand(Progress):
    """A course taken on any node, in a scratch folder, with each saved file sent to `folder`."""

    course: Parcel[Course]
    folder: Path
    threads: int
    depot: Any
    board: Any
    posted: float = 0

    def update(self, stage: str, fraction: float, detail: str = "") -> None:
        if time.monotonic() - self.posted > REPORT_SECONDS:
            self.posted = time.monotonic()
            self.board.post.remote(self.folder, (stage, fraction, detail))

    def run(self, device: str, team: Team) -> None:
        use_threads(self.threads)
        with tempfile.TemporaryDirectory() as scratch:
            if checkpoint := ray.get(self.board.checkpoint.remote(self.folder, self.depot)):
                shutil.copy(checkpoint.open(), Path(scratch, CHECKPOINT))
            FullTraining(self.course.open(), find_hardware(device), team).run(
                Path(scratch),
                self if team.leads else Progress(),
                lambda file: send_home(self.depot, file, self.folder / file.name),
            )


def train_side_by_side(courses: Mapping[Path, Course], demand: Demand, progress: Progress) -> None:
    """Each gets the same kind and share of hardware, so that equal times are equal budgets."""
    slot, _ = _equal_slots(demand, len(courses))
    device = demand.device if slot.gpus else "cpu"
    task = ray.remote(num_cpus=slot.cpus, num_gpus=slot.gpus, max_calls=1, max_retries=RETRIES)
    start = task(lambda errand: errand.run(device, Team())).remote
    with _errands(courses, slot) as errands:
        _follow([start(errand).future() for errand in errands], errands, progress)


def train_together(
    course: Course, folder: Path, demand: Demand, embedded: bool, progress: Progress
) -> None:
    """With Ray Train and DDP. The workers share each batch out between them."""
    from ray import train
    from ray.train.torch import TorchTrainer, get_device
    from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer

    slot, workers = _equal_slots(demand, demand.workers or 1)
    logging.getLogger("ray.train").setLevel(logging.CRITICAL)
    with _errands({folder: course}, slot) as errands, tempfile.TemporaryDirectory() as storage:

        def work() -> None:
            if embedded:  # torch's own meeting place would listen on every address
                os.environ["GLOO_SOCKET_IFNAME"] = "lo" if os.uname()[0] == "Linux" else "lo0"
                rank, place = train.get_context().get_world_rank(), Path(storage, "meeting")
                torch.distributed.init_process_group(None, place.as_uri(), None, workers, rank)
            errands[0].run(str(get_device()), DistributedTeam())

        trainer = (DataParallelTrainer if embedded else TorchTrainer)(
            work,
            scaling_config=train.ScalingConfig(
                num_workers=workers,
                use_gpu=bool(slot.gpus),
                resources_per_worker={"CPU": slot.cpus},
            ),
            run_config=train.RunConfig(storage_path=storage),
        )
        _follow([_in_thread(trainer.fit)], errands, progress)


def _equal_slots(demand: Demand, jobs: int) -> tuple[Slot, int]:
    """A whole GPU each if there are any, and the cores shared out evenly. Also how many at once."""
    nodes = living_nodes()
    if demand.device == "auto":
        demand = replace(demand, device="cuda" if any(n.get("GPU") for n in nodes) else "cpu")
    demand = replace(demand, gpu_share=1)
    demand.check(nodes)
    ((slot, room),) = demand.slots(nodes).items()
    count = min(jobs, room)
    usable = [node for node in nodes if node.get("GPU" if slot.gpus else "CPU")]
    for cpus in range(int(max((node["CPU"] for node in usable), default=1)), 1, -1):
        fitting = (min(n["CPU"] // cpus, n["GPU"] if slot.gpus else count) for n in usable)
        if sum(fitting) >= count:
            return slot._replace(cpus=cpus), count
    return slot, count


@contextmanager
def _errands(courses: Mapping[Path, Course], slot: Slot) -> Iterator[list[_Errand]]:
    board, threads = ray.remote(_Board).options(**on_node()).remote(), max(1, int(slot.cpus))
    try:
        with open_depot() as depot:
            yield [
                _Errand(Parcel(course, depot), folder.absolute(), threads, depot, board)
                for folder, course in courses.items()
            ]
    finally:
        ray.kill(board)
    for folder in courses:
        (folder / CHECKPOINT).unlink(missing_ok=True)


def _in_thread(function: Callable[[], object]) -> Future[object]:
    """In a daemon, so that Ctrl-C need not wait for it."""
    future: Future[object] = Future()

    def run() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _follow(futures: Sequence[Future[Any]], errands: Sequence[_Errand], progress: Progress) -> None:
    """Until all have ended: one that fails does not take the others' work with it."""
    while not all(future.done() for future in futures):
        latest = ray.get(errands[0].board.read.remote())
        updates = [latest.get(errand.folder, ("Starting", 0, "")) for errand in errands]
        if len(errands) == 1:
            progress.update(*updates[0])
        else:
            done = sum(future.done() for future in futures)
            shares = [
                fraction if stage == "Training" and not future.done() else stage != "Starting"
                for future, (stage, fraction, _) in zip(futures, updates, strict=True)
            ]
            progress.update(
                "Training", sum(shares) / len(shares), f"{done} of {len(shares)} models"
            )
        time.sleep(REPORT_SECONDS / 2)
    for future, errand in zip(futures, errands, strict=True):
        if error := future.exception():
            raise GlyphnasError(f"{errand.folder}: {last_line(error)}")
