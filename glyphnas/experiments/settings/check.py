"""The settings of `data check`."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path


@dataclass(frozen=True)
class CheckSettings:
    """Count a set's pictures and boxes, and list its faults with file and line.

    Args:
        data: A folder or zip of labelled pictures.
        out: A folder for a report: plots of the words' shapes, and pictures with their boxes.
        format: The labels' format, where more than one fits.
        classes: The classes that are text. By default all are.
    """

    data: Path
    _: KW_ONLY
    out: Path | None = None
    format: str | None = None
    classes: tuple[str, ...] = ()
