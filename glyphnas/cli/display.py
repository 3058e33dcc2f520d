"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from glyphnas.experiments.settings.durations import format_duration
from glyphnas.progress import Progress

LOG_SECONDS = 20


class _Lines(Progress):
    def __init__(self) -> None:
        self._stage, self._began, self._first, self._shown = "", 0.0, 0.0, 0.0

    def note(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def update(self, stage: str, fraction: float, detail: str = "") -> None:
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._began, self._first, self._shown = stage, now, fraction, now
        if self._first < fraction < 1:
            left = (now - self._began) * (1 - fraction) / (fraction - self._first)
            detail = ", ".join(filter(None, [detail, f"{format_duration(left)} left"]))
        self._show(stage, min(fraction, 1), detail)

    def _show(self, stage: str, fraction: float, detail: str) -> None:
        if time.monotonic() - self._shown >= LOG_SECONDS:
            self._shown = time.monotonic()
            self.note(f"{stage}: {fraction:.0%}, {detail}".rstrip(", "))


class _Bar(_Lines):
    def __init__(self) -> None:
        from rich import console, progress

        super().__init__()
        self.bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(20),
            progress.TextColumn("{task.fields[detail]}", markup=False),
            console=console.Console(stderr=True),
            refresh_per_second=2,
            transient=True,
        )
        self._task = self.bar.add_task("", total=1, detail="", visible=False)

    def note(self, text: str) -> None:
        self.bar.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def _show(self, stage: str, fraction: float, detail: str) -> None:
        self.bar.update(
            self._task, description=stage, completed=fraction, detail=detail, visible=True
        )


@contextmanager
def display() -> Iterator[Progress]:
    if sys.stderr.isatty():
        with (shown := _Bar()).bar:
            yield shown
    else:
        yield _Lines()
