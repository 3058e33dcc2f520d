"""What a model is to be, before it has seen any labels."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from glyphnas.errors import InputError
from glyphnas.inference.model_folder import WEIGHTS
from glyphnas.inference.yolo import Anchors
from glyphnas.search_space.architecture import Architecture, Frame
from glyphnas.training.model import read_card
from glyphnas.training.recipe import Recipe


@dataclass(frozen=True)
class Design:
    """`layout` is the pyramid. R-YOLO has anchors instead, which may wait for the labels.

    `start` holds the weights to fine-tune, and `found_by` is the id of the pyramid's search.
    """

    recipe: Recipe
    layout: Architecture | Anchors | None
    start: Path | None = None
    found_by: str | None = field(default=None, compare=False)

    @classmethod
    def of(cls, recipe: Recipe, pyramid: Architecture, found_by: str | None = None) -> Design:
        return cls(recipe, None if recipe.model == "r-yolo" else pyramid, found_by=found_by)

    @classmethod
    def continuing(cls, model: Path) -> Design:
        """Crops and batch are fitted anew."""
        saved = read_card(model).blueprint
        crops = replace(saved.recipe.crops, width=0, height=0)
        recipe = replace(saved.recipe, crops=crops, batch=0, steps=0)
        return cls(recipe, saved.layout, model / WEIGHTS)


def reframed(frame: Frame, recipe: Recipe) -> Frame:
    """With the recipe's width and repeats, where it has any."""
    try:
        width, repeats = recipe.width or frame.width, recipe.repeats or frame.repeats
        return replace(frame, width=width, repeats=repeats)
    except ValueError as error:
        raise InputError(f"the recipe's {error}") from None
