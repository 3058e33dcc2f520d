"""A Tune trial as a long-lived worker: each of its steps runs one job."""

import os
import threading
from collections.abc import Callable
from typing import Any

import cv2
import ray
import torch
from ray import tune

from glyphnas.cluster.depot import Parcel
from glyphnas.errors import GlyphnasError
from glyphnas.nas.jobs import Job
from glyphnas.nas.worker import Worker

Hire = Parcel[Callable[[str], Worker]]  # makes a worker for a device


def use_threads(count: int) -> None:
    torch.set_num_threads(count)
    cv2.setNumThreads(count)


class WorkerTrial(tune.Trainable):
    def setup(self, config: dict[str, Any]) -> None:
        use_threads(1)
        self._dispatcher, self._timeout = config["dispatcher"], config["timeout"]
        self._refusal, self._introduced = "", False
        try:
            self._worker = config["hire"].open()(config["device"] if config["gpus"] else "cpu")
        except (GlyphnasError, OSError) as error:  # starting it again would not help
            self._refusal = f"a worker on {ray.util.get_node_ip_address()} cannot start: {error}"

    def step(self) -> dict[str, Any]:
        """The first reports at once, so that the driver knows of the worker and sends more jobs."""
        result = None
        if self._refusal or not self._introduced:
            self._introduced = True
        elif job := ray.get(self._dispatcher.take.remote(self.trial_id)):
            watchdog = threading.Timer(self._timeout, self._give_up)
            watchdog.start()
            result = self._worker.run(job)
            watchdog.cancel()
        return {"child": result, "refusal": self._refusal}

    def _give_up(self) -> None:
        """Tune cannot time a trial out, but it does restart one that has exited."""
        cause = f"hung: no result in {self._timeout:g} s"
        ray.get(self._dispatcher.blame.remote(self.trial_id, cause))
        os._exit(1)


def measure_gpu_share(hire: Hire, job: Job, device: str) -> float:
    """The part of a GPU's memory that a worker fills with this job, its CUDA context included."""

    def measure() -> float:
        if not torch.cuda.is_available():
            return 1
        worker = hire.open()(device)
        worker.run(job)
        free, total = torch.cuda.mem_get_info()
        return 1 - free / total

    return float(ray.get(ray.remote(num_gpus=1, max_calls=1)(measure).remote()))
