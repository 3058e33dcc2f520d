"""What a search does before its first child: cache features, and train the shared weights."""

import math
from dataclasses import asdict
from functools import partial
from pathlib import Path

from glyphnas.data.sizing import Sizing, fit_sizing
from glyphnas.errors import InputError
from glyphnas.experiments.learning import TrainingData
from glyphnas.files import file_digest
from glyphnas.nas.search import Search
from glyphnas.progress import Progress
from glyphnas.training.features import BATCH, SHARD, CacheEntry, FeatureCache, FeatureSource
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Budget
from glyphnas.training.recipe import Recipe
from glyphnas.training.shared_weights import train_shared_weights

SHARED_WEIGHTS = "shared.safetensors"
CACHE_SHARE = 0.2  # of the time, at most
SHARED_SHARE = 0.2
SHARED_STEPS = 6000
SHARED_PASSES = 20


def prepare_search(
    search: Search,
    data: TrainingData,
    recipe: Recipe,
    seconds: float,
    hardware: Hardware,
    folder: Path,
    progress: Progress,
) -> tuple[CacheEntry, Path]:
    """The cache and the shared weights' file. A resumed search gets the very same ones."""
    history, weights = search.history, (folder / SHARED_WEIGHTS).absolute()
    before, strides = history.prepared, history.space.frame.strides
    sizing = Sizing(**before["sizing"]) if before else fit_sizing(data.train, recipe.word_height)
    source = FeatureSource(data.train, data.validation, sizing, recipe.backbone, strides, hardware)
    if before:
        if not weights.exists() or file_digest(weights) != before["shared_weights"]:
            raise InputError(
                f"{weights}: missing or changed, so new rewards would not compare with the old; "
                "restore it, or choose another --out"
            )
        return source.restore(before["shards"], before["pictures"]), weights
    entry = source.build(CACHE_SHARE * seconds, partial(progress.update, "Caching features"))
    steps = min(SHARED_STEPS, math.ceil(SHARED_PASSES * entry.shards * SHARD / BATCH))
    steps = train_shared_weights(
        history.space,
        FeatureCache(entry, hardware),
        Budget(steps, SHARED_SHARE * seconds),
        history.began["settings"]["seed"],
        hardware,
        weights,
        partial(progress.update, "Training shared weights"),
    )
    search.record(
        "prepared",
        sizing=asdict(sizing),
        shards=entry.shards,
        pictures=entry.pictures,
        shared_steps=steps,
        shared_weights=file_digest(weights),
    )
    return entry, weights
