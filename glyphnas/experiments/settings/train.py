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
        model: neast (the default), east or r-yolo.
        arch: NEAST's pyramid: a search's best.json, or any such file. Default: nas-fpn.
        recipe: default, paper, or a YAML file of changes to either.
        start_from: A model's folder to fine-tune. It gives the model, its pyramid and its recipe.
        time: How long to take, such as 90s or 2h. Default: the recipe's steps, or else 15m.
        steps: How many steps to train for, instead.
    """

    data: Path
    _: KW_ONLY
    out: Path
    model: str | None = None
    arch: str | Path | None = None
    recipe: str | Path | None = None
    start_from: Path | None = None
    time: str | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_at_least(1, steps=self.steps)
        parse_duration(self.time)
        if self.time and self.steps:
            raise InputError("give time or steps, not both")
        if self.arch and self.model not in (None, "neast"):
            raise InputError(f"--arch is NEAST's pyramid; model {self.model} has a neck of its own")
        given = self.model, self.arch, self.recipe, self.backbone, self.backbone_weights
        if self.start_from and any(given):
            raise InputError(
                "--start-from gives the model, arch, recipe and backbone; leave them out"
            )
