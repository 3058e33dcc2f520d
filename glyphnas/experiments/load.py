"""`glyphnas.load`."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from glyphnas.errors import InputError
from glyphnas.inference.detector import Detector
from glyphnas.inference.model_folder import EXPORTED, model_digest
from glyphnas.inference.onnx_file import load_onnx


def load(
    model: str | Path, device: str = "auto", exit: int | None = None, tiles: bool = True
) -> Detector:
    return replace(_fastest(Path(model), device, exit), tiles=tiles)


def _fastest(path: Path, device: str, exit: int | None) -> Detector:
    """`train` leaves an ONNX file in the folder unless torch is faster on its CPU."""
    if path.is_file():
        if exit is not None or device not in ("auto", "cpu"):
            raise InputError(f"{path}: an ONNX file has one exit, and is run on the CPU")
        return load_onnx(path)[0]
    on_cpu = device == "cpu" or (device == "auto" and not shutil.which("nvidia-smi"))
    if on_cpu and exit is None and (path / EXPORTED).exists():
        with suppress(InputError):  # it is only a faster copy
            detector, source = load_onnx(path / EXPORTED)
            if source == model_digest(path):
                return detector
    from glyphnas.training.hardware import find_hardware
    from glyphnas.training.model import load_parts

    return load_parts(path, find_hardware(device), exit)[1]
