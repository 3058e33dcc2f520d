from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from glyphnas.errors import InputError
from glyphnas.experiments.settings.budget import BudgetSettings


@dataclass(frozen=True)
class TrainSettings(BudgetSettings):
    """Train a detector in full. The same command, run again, resumes.

    Args:
        data: Labelled pictures.
        out: The model's folder.
        model: neast (the default), east or r-yolo.
        arch: NEAST's pyramid: a file such as best.json, a name, SEARCH/ID or runs:/MLFLOW_RUN.
            Default: nas-fpn.
        recipe: default, fast, large, paper, or a YAML file of changes to one of them.
        start_from: A model's folder to fine-tune. It gives the model, its pyramid and its recipe.
    """

    data: Path
    _: KW_ONLY
    out: Path
    model: str | None = None
    arch: str | Path | None = None
    recipe: str | Path | None = None
    start_from: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.arch and self.model not in (None, "neast"):
            raise InputError(f"--arch is NEAST's pyramid; model {self.model} has a neck of its own")
        given = self.model, self.arch, self.recipe, self.backbone, self.backbone_weights
        if self.start_from and any(given):
            raise InputError(
                "--start-from gives the model, arch, recipe and backbone; leave them out"
            )
