"""The settings that every command which can use Ray has."""

import re
from dataclasses import dataclass

from glyphnas.errors import InputError
from glyphnas.experiments.settings.learning import LearningSettings, check_at_least


@dataclass(frozen=True, kw_only=True)
class ClusterSettings(LearningSettings):
    """
    Args:
        workers: Processes that train at once; 0 trains in this one, without Ray. Default: as many
            as fit, but for `train`, where it is this process.
        address: A Ray cluster to join, as HOST:PORT or auto. Default: start Ray here.
        autoscale: The cluster grows on demand, so wait for the --workers that do not fit yet.
    """

    workers: int | None = None
    address: str | None = None
    autoscale: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_at_least(0, workers=self.workers)
        if self.address and not re.fullmatch(r"auto|[^/]+:\d{1,5}", self.address):
            raise InputError(f"address {self.address}: expected auto or the head's HOST:PORT")
        if self.address and self.workers == 0:
            raise InputError("workers 0 runs without Ray, so it cannot join an address")
        if self.autoscale and not (self.address and self.workers):
            raise InputError("--autoscale needs --address and --workers")
