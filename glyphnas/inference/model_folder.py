"""The files of a trained model's folder."""

from pathlib import Path

from glyphnas.data.identity import digest
from glyphnas.files import file_digest

CARD = "model.json"
WEIGHTS = "model.safetensors"
EXPORTED = "model.onnx"


def model_digest(folder: Path) -> str:
    return digest([file_digest(folder / name) for name in (CARD, WEIGHTS)])
