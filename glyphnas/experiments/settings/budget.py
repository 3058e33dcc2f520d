"""The settings of every command that trains in full."""

from dataclasses import dataclass

from glyphnas.errors import InputError
from glyphnas.experiments.settings.cluster import ClusterSettings
from glyphnas.experiments.settings.durations import parse_duration
from glyphnas.experiments.settings.learning import check_at_least


@dataclass(frozen=True, kw_only=True)
class BudgetSettings(ClusterSettings):
    """
    Args:
        time: How long a model takes, such as 90s or 2h. Default: the recipe's steps, or else 15m.
        steps: How many steps to train a model for, instead.
    """

    time: str | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_at_least(1, steps=self.steps)
        parse_duration(self.time)
        if self.time and self.steps:
            raise InputError("give time or steps, not both")
