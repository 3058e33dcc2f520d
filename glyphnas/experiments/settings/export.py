from dataclasses import KW_ONLY, dataclass
from pathlib import Path


@dataclass(frozen=True)
class ExportSettings:
    """Write a model as one ONNX file, which `load` and `predict` run without torch.

    Args:
        model: The folder that `train` wrote.
        out: The file to write, ending in .onnx.
        exit: Stop an anytime model after this many repeats of its pyramid.
        int8: Labelled pictures on which to try 8 bits. They are kept if faster at the same F.
        overwrite: Replace the file if it exists.
    """

    model: Path
    _: KW_ONLY
    out: Path
    exit: int | None = None
    int8: Path | None = None
    overwrite: bool = False
