"""The queue between the driver and its workers, which knows who holds which job."""

import asyncio
import time
from dataclasses import dataclass

from glyphnas.nas.jobs import Job, Result

ATTEMPTS = 2  # a worker's first death may be no fault of its child's


@dataclass(frozen=True)
class _Held:
    job: Job
    since: float
    attempt: int


class Dispatcher:
    """Runs as an asynchronous Ray actor."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._jobs: asyncio.Queue[Job] = asyncio.Queue()
        self._held: dict[str, _Held] = {}

    async def put(self, job: Job) -> None:
        self._jobs.put_nowait(job)

    async def take(self, worker: str, restarted: bool) -> Job | Result | None:
        """The worker's next job, or the failure to report for the one that it died holding.

        Asking again acknowledges the last job. None, after a second, means ask again: a longer
        wait could outlive its worker and swallow a job.
        """
        lost = self._held.pop(worker, None)
        if lost and restarted:
            seconds = time.monotonic() - lost.since
            if seconds >= self._timeout:
                return lost.job.result(seconds, cause=f"hung: no result in {self._timeout:g} s")
            if lost.attempt == ATTEMPTS:
                return lost.job.result(seconds, cause="its worker died twice; out of memory?")
            self._held[worker] = _Held(lost.job, time.monotonic(), lost.attempt + 1)
            return lost.job
        try:
            async with asyncio.timeout(1):
                job = await self._jobs.get()
        except TimeoutError:
            return None
        self._held[worker] = _Held(job, time.monotonic(), 1)
        return job
