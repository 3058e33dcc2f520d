"""The settings of `data convert`."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path


@dataclass(frozen=True)
class ConvertSettings:
    """Copy a set into another label format, and say what that format cannot carry.

    Args:
        data: A folder or zip of labelled pictures, or of labels alone.
        out: A new or empty folder.
        to: icdar2015, icdar2017-mlt, icdar2013, msra-td500, paddleocr, mmocr, coco, labelme,
            yolo-obb or json.
        format: The format that the labels are in now, where more than one fits.
        classes: The classes that are text. By default all are.
    """

    data: Path
    _: KW_ONLY
    out: Path
    to: str
    format: str | None = None
    classes: tuple[str, ...] = ()
