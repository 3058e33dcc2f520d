import re
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from pathlib import Path

from glyphnas.errors import InputError
from glyphnas.experiments.settings.cluster import ClusterSettings
from glyphnas.experiments.settings.durations import parse_duration
from glyphnas.experiments.settings.learning import check_at_least


@dataclass(frozen=True)
class SearchSettings(ClusterSettings):
    """Search for a feature pyramid. The same command, run again, resumes.

    Args:
        data: Labelled pictures. Default: synthetic scenes.
        out: The search's folder, for best.json and report.html.
        children: How many distinct architectures to train.
        time: The limit for the whole search, such as 20m. Default: 1h, or none with --children.
        strategy: reinforce or ppo (the LSTM controller), evolution, or random.
        space: text, nas-fpn (the paper's), tiny, or a space's JSON file.
        start_from: Pyramids to start near: shipped, none, a file, or an earlier search's folder.
        recipe: Gives the backbone, the width and the scale: default, fast, or a YAML file.
        max_latency: The whole detector's time for a 1280×720 picture here, such as 80ms.
        max_flops: The pyramid's FLOPs for such a picture, such as 2e9. Default: the space's.
        rungs: The steps of the screen, and of each longer training that a child can earn.
        final_steps: The steps of each finalist. Default: 2000, or 200 in the tiny space.
        gpu_share: The part of a GPU for each worker. Default: from a child's measured memory.
        child_timeout: A child that takes longer on Ray has failed.
    """

    data: Path | None = None
    _: KW_ONLY
    out: Path
    children: int | None = None
    time: str | None = None
    strategy: str = "reinforce"
    space: str | Path = "text"
    start_from: str | Path = "shipped"
    recipe: str | Path = "default"
    max_latency: str | None = None
    max_flops: float | None = None
    rungs: str = "100,400,1200"
    final_steps: int | None = None
    gpu_share: float | None = None
    child_timeout: str = "20m"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_at_least(1, children=self.children, final_steps=self.final_steps)
        if self.max_flops is not None and not 1 <= self.max_flops < 1e18:
            raise InputError(f"max_flops must be a number such as 2e9, found {self.max_flops}")
        if self.gpu_share is not None and not 0.01 <= self.gpu_share <= 1:
            raise InputError(f"gpu_share must be from 0.01 to 1, found {self.gpu_share}")
        _ = parse_duration(self.child_timeout), self.seconds, self.milliseconds, self.steps_by_rung

    @property
    def seconds(self) -> float:
        return parse_duration("1h" if self.time is None and not self.children else self.time)

    @property
    def milliseconds(self) -> float | None:
        if self.max_latency is None:
            return None
        found = re.fullmatch(r"\s*(\d+\.?\d*)\s*(ms|s)?\s*", str(self.max_latency))
        if not found or not float(found[1]):
            raise InputError(f"max_latency {self.max_latency}: expected a time such as 80ms")
        return float(found[1]) * (1000 if found[2] == "s" else 1)

    @property
    def steps_by_rung(self) -> list[int]:
        steps = [
            int(n) if n.isdecimal() else 0 for n in re.findall(r"[^\s,()\[\]]+", str(self.rungs))
        ]
        if not steps or any(low >= high for low, high in pairwise([0, *steps])):
            raise InputError(f"rungs {self.rungs}: expected rising steps, such as 100,400")
        return steps

    @property
    def steps_in_final(self) -> int:
        return self.final_steps or (200 if self.space == "tiny" else 2000)
