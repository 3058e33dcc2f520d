"""How a detector is built and trained. The defaults were chosen on validation pictures."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from glyphnas.data.augmentation import Cropping
from glyphnas.detectors.backbone import BackboneChoice
from glyphnas.detectors.east.family import EastOptions
from glyphnas.detectors.yolo.family import YoloOptions
from glyphnas.errors import InputError
from glyphnas.files import read_yaml
from glyphnas.training.overrides import overridden
from glyphnas.training.schedule import Schedule

SHIPPED = Path(__file__).with_name("recipes")


@dataclass(frozen=True)
class Recipe:
    """`word_height` is the median word's shorter side, in pixels, that pictures are scaled to.

    `width` and `repeats` are the pyramid's, unless --arch gives one. A `batch` of 0 is fitted to
    the crops. `average` is the decay of averaged weights, and `steps` the default budget.
    """

    model: Literal["neast", "east", "r-yolo"] = "neast"
    backbone: BackboneChoice = field(default_factory=BackboneChoice)
    width: int = 0
    repeats: int = 0
    east: EastOptions = field(default_factory=EastOptions)
    yolo: YoloOptions = field(default_factory=YoloOptions)
    word_height: float = 24
    crops: Cropping = field(default_factory=Cropping)
    batch: int = 0
    schedule: Schedule = field(default_factory=Schedule)
    average: float = 0
    steps: int = 0

    def __post_init__(self) -> None:
        if self.average >= 1 or self.word_height < 4:
            raise ValueError("average must be under 1, and word_height at least 4")


def load_recipe(model: str, name_or_file: str | Path = "default") -> Recipe:
    """A shipped recipe, or a YAML file's changes to the one that its `base` names."""
    recipe = overridden(Recipe(), {"model": model}, "--model")
    changes: dict[str, Any] = {}
    shipped = read_yaml(SHIPPED / f"{model}.yaml")
    if name_or_file in shipped:
        base = name_or_file
    elif Path(name_or_file).is_file():
        changes = read_yaml(Path(name_or_file))
        base = changes.pop("base", "default")
    else:
        raise InputError(
            f"recipe {name_or_file}: no such file, and not one of {', '.join(shipped)}"
        )
    if not isinstance(base, str) or base not in shipped:
        raise InputError(f"{name_or_file}: base must be one of {', '.join(shipped)}, found {base}")
    if changes.get("model", model) != model:
        raise InputError(f"{name_or_file}: is for --model {changes['model']}, not {model}")
    return overridden(overridden(recipe, shipped[base], base), changes, name_or_file)
