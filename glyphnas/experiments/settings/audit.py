from dataclasses import dataclass
from pathlib import Path

from glyphnas.experiments.settings.learning import check_at_least
from glyphnas.experiments.settings.search import SearchSettings


@dataclass(frozen=True, kw_only=True)
class AuditSettings(SearchSettings):
    """Test whether a search's rewards rank pyramids as full training does. It resumes.

    Args:
        out: The audit's folder, for report.html.
        time: The limit for the audit's search alone. Default: 1h, or none with --children.
        search: A search's folder to audit. Default: run one, with the other settings given here.
        architectures: How many to train both ways.
        steps: The steps of each full training.
    """

    search: Path | None = None
    architectures: int = 20
    steps: int = 1500

    def __post_init__(self) -> None:
        super().__post_init__()
        check_at_least(3, architectures=self.architectures)
        check_at_least(1, steps=self.steps)
