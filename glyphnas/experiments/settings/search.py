import re
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from glyphnas.errors import InputError
from glyphnas.experiments.settings.durations import parse_duration
from glyphnas.experiments.settings.learning import LearningSettings, check_at_least


@dataclass(frozen=True)
class SearchSettings(LearningSettings):
    """Search for a feature pyramid. The same command, run again, resumes.

    Args:
        data: Labelled pictures. Default: synthetic scenes.
        out: The search's folder, for best.json and report.html.
        children: How many distinct architectures to train.
        time: The limit for the whole search, such as 20m. Default: 1h, or none with --children.
        strategy: reinforce (the LSTM controller) or random.
        space: nas-fpn, tiny, or a space's JSON file.
        workers: Children in training at once; 0 trains them in this process, without Ray.
            Default: one for each GPU, or else for each core.
        address: A Ray cluster to join, as HOST:PORT or auto. Default: start Ray here.
        child_steps: Each child's training steps.
        child_timeout: A child that takes longer on Ray has failed.
    """

    data: Path | None = None
    _: KW_ONLY
    out: Path
    children: int | None = None
    time: str | None = None
    strategy: str = "reinforce"
    space: str | Path = "nas-fpn"
    workers: int | None = None
    address: str | None = None
    child_steps: int = 100
    child_timeout: str = "10m"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_at_least(1, children=self.children, child_steps=self.child_steps)
        check_at_least(0, workers=self.workers)
        parse_duration(self.child_timeout)
        if self.address and not re.fullmatch(r"auto|[^/]+:\d{1,5}", self.address):
            raise InputError(f"address {self.address}: expected auto or the head's HOST:PORT")
        if self.address and self.workers == 0:
            raise InputError("workers 0 runs without Ray, so it cannot join an address")

    @property
    def seconds(self) -> float:
        return parse_duration("1h" if self.time is None and not self.children else self.time)
