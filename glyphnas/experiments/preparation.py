"""What a search does before its first child: cache features, time layers, train shared weights."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from glyphnas.data.sizing import Sizing, fit_sizing
from glyphnas.errors import InputError
from glyphnas.experiments.learning import TrainingData
from glyphnas.files import file_digest
from glyphnas.nas.history import History
from glyphnas.nas.search import Search
from glyphnas.progress import Progress
from glyphnas.search_space.allowance import Allowance
from glyphnas.training.child import Nursery
from glyphnas.training.feature_cache import FeatureCache
from glyphnas.training.features import FeatureSource, Parts
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Budget
from glyphnas.training.recipe import Recipe
from glyphnas.training.shared_weights import train_shared_weights
from glyphnas.training.timings import Stopwatch

SHARED_WEIGHTS = "shared.safetensors"
CACHE_SHARE = 0.2  # of the time, at most
SHARED_SHARE = 0.1
SHARED_STEPS = 8000
SHARED_PASSES = 20


class Preparation:
    def __init__(
        self, history: History, folder: Path, data: TrainingData, recipe: Recipe, hardware: Hardware
    ) -> None:
        self._history, self._hardware = history, hardware
        self._weights = (folder / SHARED_WEIGHTS).absolute()
        stored, strides = history.prepared.get("sizing"), history.space.frame.strides
        self._sizing = Sizing(**stored) if stored else fit_sizing(data.train, recipe.word_height)
        self._source = FeatureSource(
            data.train, data.validation, self._sizing, recipe.backbone, strides, hardware
        )
        self.stopwatch = Stopwatch(self._source.backbone, history.space, hardware)

    def prepare(self, search: Search, seconds: float, progress: Progress) -> None:
        settings, space = self._history.began["settings"], self._history.space
        timings = self.stopwatch.layers()
        _ = Allowance(space, timings, settings["max_latency"]).cheapest  # or it is refused
        entry = self._source.build(
            CACHE_SHARE * seconds, partial(progress.update, "Caching features")
        )
        cache = FeatureCache(entry, self._hardware)
        steps = train_shared_weights(
            space,
            cache,
            Budget(min(SHARED_STEPS, SHARED_PASSES * cache.batches), SHARED_SHARE * seconds),
            settings["seed"],
            self._hardware,
            self._weights,
            partial(progress.update, "Training shared weights"),
        )
        search.record(
            "prepared",
            sizing=asdict(self._sizing),
            cache=entry.counts,
            timings=asdict(timings),
            shared_steps=steps,
            shared_weights=file_digest(self._weights),
        )

    def nursery(self) -> Nursery:
        """The very cache and weights that the journal names."""
        prepared, weights = self._history.prepared, self._weights
        if not weights.exists() or file_digest(weights) != prepared["shared_weights"]:
            raise InputError(
                f"{weights}: missing or changed, so new rewards would not compare with the old; "
                "restore it, or choose another --out"
            )
        return Nursery(self._source.restore(Parts(*prepared["cache"])), weights)
