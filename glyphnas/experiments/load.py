"""`glyphnas.load`."""

from pathlib import Path

from glyphnas.inference.detector import Detector
from glyphnas.training.hardware import find_hardware
from glyphnas.training.model import load_detector


def load(model: str | Path, device: str = "auto", exit: int | None = None) -> Detector:
    return load_detector(Path(model), find_hardware(device), exit)
