"""The queue between the driver and its workers, which knows who holds which job."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass

from glyphnas.nas.jobs import Job, Result

MAX_DEATHS = 2  # a worker's first death may be no fault of its child's


@dataclass
class _Ticket:
    """With a `cause`, the job has failed once its worker is gone."""

    job: Job
    since: float = 0
    deaths: int = 0
    cause: str = ""


class Dispatcher:
    """Runs as an asynchronous Ray actor on the driver's node."""

    def __init__(self) -> None:
        self._waiting: asyncio.Queue[_Ticket] = asyncio.Queue()
        self._held: dict[str, _Ticket] = {}
        self._lives: Counter[str] = Counter()

    async def put(self, job: Job) -> None:
        self._waiting.put_nowait(_Ticket(job))

    async def take(self, worker: str) -> Job | None:
        """The worker's next job, which acknowledges its last. None, after a second: ask again."""
        self._held.pop(worker, None)
        life = self._lives[worker]
        try:
            async with asyncio.timeout(1):
                ticket = await self._waiting.get()
        except TimeoutError:
            return None
        if life != self._lives[worker]:  # it died while it waited
            self._waiting.put_nowait(ticket)
            return None
        ticket.since, self._held[worker] = time.monotonic(), ticket
        return ticket.job

    async def blame(self, worker: str, cause: str) -> None:
        self._held[worker].cause = cause

    async def bury(self, worker: str) -> Result | None:
        """A dead worker's job goes back in the queue, or comes out as a failure."""
        self._lives[worker] += 1
        if not (ticket := self._held.pop(worker, None)):
            return None
        ticket.deaths += 1
        if ticket.cause or ticket.deaths == MAX_DEATHS:
            cause = ticket.cause or "its worker died twice; out of memory?"
            return ticket.job.result(time.monotonic() - ticket.since, cause=cause)
        self._waiting.put_nowait(ticket)
        return None
