from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from glyphnas.experiments.settings.budget import BudgetSettings


@dataclass(frozen=True)
class CompareSettings(BudgetSettings):
    """Train NEAST with a pyramid, and its rivals, at equal budgets, and score them. It resumes.

    Args:
        data: Labelled pictures.
        out: The folder for the models and the tables.
        arch: The pyramid, as for `train`.
        study: models (NEAST, the published pyramid, EAST, R-YOLO), neast-table-4,
            neast-figure-14, r-yolo, or a YAML file like theirs.
    """

    data: Path
    _: KW_ONLY
    out: Path
    arch: str | Path = "nas-fpn"
    study: str | Path = "models"
