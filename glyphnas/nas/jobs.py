"""What goes to an executor and what comes back."""

from dataclasses import dataclass
from typing import Protocol

from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.graph import architecture_id


@dataclass(frozen=True)
class Job:
    architecture: Architecture
    steps: int
    seed: int

    def result(self, seconds: float, reward: float | None = None, cause: str = "") -> "Result":
        name = architecture_id(self.architecture)
        return Result(name, self.steps, self.seed, seconds, reward, cause)


@dataclass(frozen=True)
class Result:
    """A failed job has no reward, and a cause. `waited` is how long its worker sat idle first."""

    id: str
    steps: int
    seed: int
    seconds: float
    reward: float | None
    cause: str = ""
    waited: float = 0


class Executor(Protocol):
    """Takes jobs and yields their results in any order."""

    @property
    def capacity(self) -> int:
        """How many unfinished jobs keep every worker busy."""

    def submit(self, job: Job) -> None: ...

    def next_result(self, timeout: float) -> Result | None:
        """None if no job ended within about `timeout` seconds."""
