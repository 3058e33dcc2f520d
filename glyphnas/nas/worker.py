"""Running a job in this process: a Ray worker does that, and so does the in-process executor."""

import time
from collections import deque
from dataclasses import replace
from functools import cached_property

from glyphnas.nas.jobs import Job, Result
from glyphnas.training.child import ChildTrainer, Nursery


class Worker:
    def __init__(self, nursery: Nursery) -> None:
        self._nursery = nursery
        self._idle_since: float | None = None

    @cached_property
    def _trainer(self) -> ChildTrainer:
        return ChildTrainer(self._nursery)

    def run(self, job: Job) -> Result:
        """A child's failure is its result: raising would cost the worker and its mapped cache."""
        began, reward, cause = time.monotonic(), None, ""
        try:
            reward = self._trainer.reward(job.architecture, job.steps, job.seed)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
        waited = began - (self._idle_since or began)
        self._idle_since = time.monotonic()
        return replace(job.result(self._idle_since - began, reward, cause), waited=waited)


class InProcessExecutor:
    """One job at a time, without Ray: for debugging and bare GPUs."""

    capacity = 1

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._jobs: deque[Job] = deque()

    def submit(self, job: Job) -> None:
        self._jobs.append(job)

    def next_result(self, timeout: float) -> Result | None:
        return self._worker.run(self._jobs.popleft()) if self._jobs else None
