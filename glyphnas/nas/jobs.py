"""What goes to an executor and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.graph import architecture_id

Key = tuple[str, int, int, bool]  # tells one job from another


@dataclass(frozen=True)
class Job:
    """A job of the `final` trains from scratch, and is judged on pictures that gave no reward."""

    architecture: Architecture
    steps: int
    seed: int
    final: bool = False

    @property
    def key(self) -> Key:
        return architecture_id(self.architecture), self.steps, self.seed, self.final

    def result(self, seconds: float, reward: float | None = None, **details: Any) -> Result:
        return Result(*self.key, seconds, reward, **details)


@dataclass(frozen=True, slots=True)
class Result:
    """A failed job has no reward, and a cause.

    Of its `seconds`, `scoring` went to the held-out pictures; before them, its worker `waited`.
    In the final, `counts` has each picture's matches, detections and truths, and `shown` the
    boxes found in a few of them, by the picture's number.
    """

    id: str
    steps: int
    seed: int
    final: bool
    seconds: float
    reward: float | None
    cause: str = ""
    scoring: float = 0
    waited: float = 0
    hardware: str = ""
    counts: Sequence[Sequence[float]] = ()
    shown: Sequence[tuple[int, Sequence[Any]]] = ()

    @property
    def key(self) -> Key:
        return self.id, self.steps, self.seed, self.final


class Executor(Protocol):
    """Takes jobs and yields their results in any order."""

    @property
    def workers(self) -> int:
        """How many jobs can run at once, as of now."""

    @property
    def capacity(self) -> int:
        """How many unfinished jobs keep every worker busy."""

    def submit(self, job: Job) -> None: ...

    def next_result(self, timeout: float) -> Result | None:
        """None if no job ended within about `timeout` seconds."""
