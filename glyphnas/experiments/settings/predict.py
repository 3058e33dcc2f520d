from dataclasses import KW_ONLY, dataclass
from pathlib import Path


@dataclass(frozen=True)
class PredictSettings:
    """Find the text in pictures.

    Args:
        model: The folder that `train` wrote, or an exported ONNX file.
        images: Pictures, and folders of them.
        out: The folder for the results.
        format: icdar2015, json, or any format that `data convert` writes.
        draw: Also write each picture with its boxes, under drawn/.
        crops: Also write each word, upright, under crops/.
        overwrite: Replace files in the folder that differ from the new ones.
        exit: Stop an anytime model after this many repeats of its pyramid.
        tiles: Also look closer, tile by tile, at a picture far larger than the training ones.
        device: auto, cpu or cuda.
    """

    model: Path
    images: list[Path]
    _: KW_ONLY
    out: Path
    format: str = "icdar2015"
    draw: bool = False
    crops: bool = False
    overwrite: bool = False
    exit: int | None = None
    tiles: bool = True
    device: str = "auto"
