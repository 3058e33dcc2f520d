"""The queue between the driver and its workers, which knows who holds which job."""

import asyncio
import time
from dataclasses import dataclass

from glyphnas.nas.jobs import Job, Result


@dataclass
class _Held:
    """`cause` is the failure to report if the worker dies; without one, the job is run again."""

    job: Job
    since: float
    cause: str = ""


class Dispatcher:
    """Runs as an asynchronous Ray actor."""

    def __init__(self) -> None:
        self._jobs: asyncio.Queue[Job] = asyncio.Queue()
        self._held: dict[str, _Held] = {}

    async def blame(self, worker: str, cause: str) -> None:
        self._held[worker].cause = cause

    async def put(self, job: Job) -> None:
        self._jobs.put_nowait(job)

    async def take(self, worker: str, restarted: bool) -> Job | Result | None:
        """The worker's next job, or the failure to report for the one that it died holding.

        Asking again acknowledges the last job. None, after a second, means ask again: a longer
        wait could outlive its worker and swallow a job.
        """
        lost = self._held.pop(worker, None)
        if lost and restarted:
            if lost.cause:
                return lost.job.result(time.monotonic() - lost.since, cause=lost.cause)
            # A worker's first death may be no fault of its child's.
            cause = "its worker died twice; out of memory?"
            self._held[worker] = _Held(lost.job, time.monotonic(), cause)
            return lost.job
        try:
            async with asyncio.timeout(1):
                job = await self._jobs.get()
        except TimeoutError:
            return None
        self._held[worker] = _Held(job, time.monotonic())
        return job
