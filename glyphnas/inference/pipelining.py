"""Working on a few pictures at once, so that decoding one overlaps the network's run on another."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

AT_ONCE = 3


def overlapped[In, Out](work: Callable[[In], Out], items: Iterable[In]) -> Iterator[Out]:
    """Like `map`, and never more than a few items ahead."""
    started: deque[Future[Out]] = deque()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) == AT_ONCE:
                yield started.popleft().result()
        yield from (future.result() for future in started)
