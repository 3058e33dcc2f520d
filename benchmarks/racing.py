"""Timing two rivals in turn."""

import time
from collections.abc import Callable
from statistics import median

ROUNDS = 5


def timed(run: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    run(*arguments)
    return time.perf_counter() - began


def race(name: str, ours: Callable[[int], object], theirs: Callable[[int], object]) -> None:
    """Prints how many times as fast we are: the median over the rounds, and the range."""
    times = [(timed(ours, turn), timed(theirs, turn)) for turn in range(ROUNDS)]
    ratios = [peer / own for own, peer in times]
    own, peer = (1000 * median(column) for column in zip(*times, strict=True))
    spread = f"{min(ratios):.1f} to {max(ratios):.1f}"
    print(f"{name}: {median(ratios):.1f}× ({spread}); {own:.2f} against {peer:.2f} ms", flush=True)
