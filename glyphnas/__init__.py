"""Finds the best feature pyramid for a scene-text detector, on your own pictures.

Each command of the command line is a function here, with its flags as arguments.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from glyphnas.errors import GlyphnasError, InputError
from glyphnas.experiments.commands import as_function
from glyphnas.experiments.settings.audit import AuditSettings
from glyphnas.experiments.settings.check import CheckSettings
from glyphnas.experiments.settings.compare import CompareSettings
from glyphnas.experiments.settings.convert import ConvertSettings
from glyphnas.experiments.settings.evaluate import EvaluateSettings
from glyphnas.experiments.settings.export import ExportSettings
from glyphnas.experiments.settings.predict import PredictSettings
from glyphnas.experiments.settings.search import SearchSettings
from glyphnas.experiments.settings.show import ShowSettings
from glyphnas.experiments.settings.submit import SubmitSettings
from glyphnas.experiments.settings.synth import SynthSettings
from glyphnas.experiments.settings.train import TrainSettings
from glyphnas.experiments.settings.ui import UiSettings
from glyphnas.progress import Progress

if TYPE_CHECKING:
    from glyphnas.inference.detector import Detector

__all__ = [
    "GlyphnasError",
    "InputError",
    "Progress",
    "audit",
    "check",
    "compare",
    "convert",
    "evaluate",
    "export",
    "load",
    "predict",
    "search",
    "show",
    "submit",
    "synth",
    "train",
    "ui",
]

search = as_function(SearchSettings)
train = as_function(TrainSettings)
predict = as_function(PredictSettings)
evaluate = as_function(EvaluateSettings)
compare = as_function(CompareSettings)
audit = as_function(AuditSettings)
submit = as_function(SubmitSettings)
export = as_function(ExportSettings)
show = as_function(ShowSettings)
ui = as_function(UiSettings)
check = as_function(CheckSettings)
convert = as_function(ConvertSettings)
synth = as_function(SynthSettings)


def load(
    model: str | Path, device: str = "auto", exit: int | None = None, tiles: bool = True
) -> "Detector":  # noqa: UP037  so that inspect.signature works without the import
    """The detector in a model's folder or ONNX file. Call it with a picture, or a list of them.

    `exit` stops an anytime model after that many repeats of its pyramid. With `tiles`, a picture
    far larger than the training ones is also searched for small words, tile by tile.
    """
    from glyphnas.experiments.load import load

    return load(model, device, exit, tiles)
