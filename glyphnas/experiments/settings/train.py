from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from glyphnas.errors import InputError
from glyphnas.experiments.settings.durations import parse_duration
from glyphnas.experiments.settings.learning import LearningSettings, check_at_least


@dataclass(frozen=True)
class TrainSettings(LearningSettings):
    """Train a detector in full. The same command, run again, resumes.

    Args:
        data: Labelled pictures.
        out: The model's folder.
        arch: The pyramid: a search's best.json, any architecture file, or nas-fpn.
        time: How long to take, such as 90s or 2h. Default: 15m.
        steps: How many steps to train for, instead.
    """

    data: Path
    _: KW_ONLY
    out: Path
    arch: str | Path = "nas-fpn"
    time: str | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_at_least(1, steps=self.steps)
        if self.time and self.steps:
            raise InputError("give time or steps, not both")

    @property
    def seconds(self) -> float:
        return parse_duration("15m" if self.time is None and not self.steps else self.time)
