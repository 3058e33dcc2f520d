"""A Tune trial as a long-lived worker: each of its steps runs one job."""

import os
import threading
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import cv2
import ray
import torch
from ray import tune

from glyphnas.nas.jobs import Job
from glyphnas.nas.worker import Worker


class WorkerTrial(tune.Trainable):
    def setup(self, config: dict[str, Any]) -> None:
        torch.set_num_threads(1)
        cv2.setNumThreads(1)
        make_worker: Callable[[], Worker] = config["make_worker"]
        self._worker, self._restarted = make_worker(), True
        self._dispatcher, self._timeout = config["dispatcher"], config["timeout"]

    def step(self) -> dict[str, Any]:
        request = self._dispatcher.take.remote(self.trial_id, self._restarted)
        outcome, self._restarted = ray.get(request), False
        if isinstance(outcome, Job):
            watchdog = threading.Timer(self._timeout, self._give_up)
            watchdog.start()
            outcome = self._worker.run(outcome)
            watchdog.cancel()
        return {"child": asdict(outcome) if outcome else None}

    def _give_up(self) -> None:
        """Tune cannot time a trial out, but it does restart one that has exited."""
        cause = f"hung: no result in {self._timeout:g} s"
        ray.get(self._dispatcher.blame.remote(self.trial_id, cause))
        os._exit(1)
