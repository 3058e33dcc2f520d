"""Working on a few pictures at once, so that decoding one overlaps the network's run on another."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

AT_ONCE = 3
_In = TypeVar("_In")
_Out = TypeVar("_Out")


def overlapped(work: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
    """Like `map`, and never more than a few items ahead."""
    started: deque[Future[_Out]] = deque()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) == AT_ONCE:
                yield started.popleft().result()
        yield from (future.result() for future in started)
