"""A Tune trial as a long-lived worker: each of its steps runs one job."""

import faulthandler
import os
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

    def step(self) -> dict[str, Any]:
        request = self.config["dispatcher"].take.remote(self.trial_id, self._restarted)
        outcome, self._restarted = ray.get(request), False
        if isinstance(outcome, Job):
            # Tune cannot time a trial out, but it does restart one that has exited.
            with open(os.devnull, "w") as nowhere:  # noqa: PTH123
                faulthandler.dump_traceback_later(self.config["timeout"], exit=True, file=nowhere)
                outcome = self._worker.run(outcome)
                faulthandler.cancel_dump_traceback_later()
        return {"child": asdict(outcome) if outcome else None}
