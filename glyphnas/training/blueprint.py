"""A recipe fitted to a set's labels: all that it takes to build a detector and feed it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from glyphnas.data.records import Sample
from glyphnas.data.sizing import Sizing, fit_cropping, fit_sizing, scaled_boxes
from glyphnas.detectors.backbone import Backbone
from glyphnas.detectors.east.family import East
from glyphnas.detectors.family import Family, Network
from glyphnas.detectors.yolo.family import Yolo, choose_anchors
from glyphnas.inference.yolo import Anchors
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.documents import architecture_from_json, architecture_to_json
from glyphnas.training.overrides import overridden
from glyphnas.training.recipe import Recipe

BATCH_PIXELS = 12 * 256 * 128
MIN_BATCH = 4


@dataclass(frozen=True)
class Blueprint:
    """`layout` is R-YOLO's anchors, or else the pyramid."""

    recipe: Recipe
    layout: Architecture | Anchors
    sizing: Sizing

    @cached_property
    def family(self) -> Family:
        if isinstance(self.layout, Anchors):
            return Yolo(self.layout, self.recipe.yolo)
        return East(self.layout, self.recipe.east)

    @property
    def exits(self) -> Sequence[int]:
        """The repeats after which it can answer."""
        return self.family.exits if isinstance(self.family, East) else [1]

    def build(self, backbone_weights: Path | None) -> Network:
        backbone = Backbone(self.recipe.backbone, self.family.strides, backbone_weights)
        return Network(backbone, self.family)

    def to_json(self) -> dict[str, Any]:
        if isinstance(self.layout, Anchors):
            layout = {"anchors": asdict(self.layout)}
        else:
            layout = {"architecture": architecture_to_json(self.layout)}
        return {"recipe": asdict(self.recipe), "sizing": asdict(self.sizing)} | layout

    @classmethod
    def from_json(cls, document: dict[str, Any], source: object) -> Blueprint:
        recipe = overridden(Recipe(), document["recipe"], source)
        if recipe.model == "r-yolo":
            anchors = Anchors.from_json(document["anchors"])
            return cls(recipe, anchors, Sizing(**document["sizing"]))
        architecture = architecture_from_json(document["architecture"], source)
        return cls(recipe, architecture, Sizing(**document["sizing"]))


def fit_blueprint(
    recipe: Recipe, layout: Architecture | Anchors | None, samples: Sequence[Sample]
) -> Blueprint:
    """Scale, crop size and batch from the labels, and anchors too where `layout` is None."""
    sizing = fit_sizing(samples, recipe.word_height)
    boxes = scaled_boxes(samples, sizing)
    blueprint = Blueprint(recipe, layout or choose_anchors(recipe.yolo, boxes), sizing)
    crops = fit_cropping(recipe.crops, boxes, blueprint.family.strides[-1])
    batch = recipe.batch or max(MIN_BATCH, BATCH_PIXELS // (crops.width * crops.height))
    return replace(blueprint, recipe=replace(recipe, crops=crops, batch=batch))
