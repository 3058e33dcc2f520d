"""A search's cache and shared weights at the defaults, for benchmarks that train children."""

import math
from pathlib import Path

from glyphnas.data.dataset import Dataset
from glyphnas.data.sizing import fit_sizing
from glyphnas.search_space.documents import load_space
from glyphnas.training.child import Nursery
from glyphnas.training.feature_cache import FeatureCache
from glyphnas.training.features import FeatureSource
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Budget
from glyphnas.training.recipe import load_recipe
from glyphnas.training.shared_weights import train_shared_weights

SPACE, RECIPE, CHILD_STEPS = load_space("text"), load_recipe("neast"), 100


def feature_source(data: Dataset, hardware: Hardware) -> FeatureSource:
    sizing, strides = fit_sizing(data.train, RECIPE.word_height), SPACE.frame.strides
    return FeatureSource(data.train, data.validation, sizing, RECIPE.backbone, strides, hardware)


def make_nursery(
    source: FeatureSource,
    hardware: Hardware,
    folder: Path,
    sharing: Budget,
    caching_seconds: float = math.inf,
) -> Nursery:
    entry, weights = source.build(caching_seconds, lambda _: None), folder / "shared.safetensors"
    cache = FeatureCache(entry, hardware)
    train_shared_weights(SPACE, cache, sharing, 0, hardware, weights, lambda _: None)
    return Nursery(entry, weights)
