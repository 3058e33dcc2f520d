"""Running a job in this process: a Ray worker does that, and so does the in-process executor."""

import time
from collections import deque

from glyphnas.data.records import Word
from glyphnas.evaluation.scores import Score
from glyphnas.nas.jobs import Job, Result
from glyphnas.training.child import ChildTrainer, Nursery
from glyphnas.training.hardware import find_hardware

SHOWN, SHOWN_WORDS = 4, 300  # for the report


class Worker:
    def __init__(self, nursery: Nursery, device: str) -> None:
        self._trainer = ChildTrainer(nursery, find_hardware(device))
        self._idle_since: float | None = None

    def run(self, job: Job) -> Result:
        """A child's failure is its result: raising would cost the worker and its mapped cache."""
        trainer, reward, cause = self._trainer, None, ""
        pictures: list[tuple[Score, list[Word]]] = []
        began = trained = time.monotonic()
        try:
            child = trainer.train(job.architecture, job.steps, job.seed, job.final)
            trained = time.monotonic()
            score, pictures = trainer.score(job.architecture, child, job.final)
            reward = score.f
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
        waited, ended = began - (self._idle_since or began), time.monotonic()
        self._idle_since = ended
        crowded = sorted(enumerate(pictures), key=lambda pair: -pair[1][0].truths)[:SHOWN]
        return job.result(
            round(ended - began, 4),
            reward,
            cause=cause,
            scoring=round(ended - trained, 4),
            waited=round(waited, 4),
            hardware=trainer.hardware.name,
            counts=[(score.matched, score.detections, score.truths) for score, _ in pictures],
            shown=[
                (number, [word.polygon.round().tolist() for word in words[:SHOWN_WORDS]])
                for number, (_, words) in crowded
            ],
        )


class InProcessExecutor:
    """One job at a time, without Ray: for debugging and bare GPUs."""

    workers = capacity = 1

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._jobs: deque[Job] = deque()

    def submit(self, job: Job) -> None:
        self._jobs.append(job)

    def next_result(self, timeout: float) -> Result | None:
        return self._worker.run(self._jobs.popleft()) if self._jobs else None
