from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ShowSettings:
    """Show a search, running or finished, or an architecture.

    Args:
        path: A search's folder, an architecture file, or nas-fpn.
    """

    path: Path
