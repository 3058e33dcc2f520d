"""`glyphnas search`."""

import math
import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from glyphnas.data.identity import digest
from glyphnas.data.sources import cache_home
from glyphnas.data.synthetic import write_scenes
from glyphnas.detectors.backbone import Backbone, backbone_identity, weights_file
from glyphnas.errors import GlyphnasError, InputError
from glyphnas.experiments.designs import reframed
from glyphnas.experiments.folders import check_folder, check_same, locked
from glyphnas.experiments.learning import TrainingData, open_training_data, with_backbone
from glyphnas.experiments.preparation import Preparation
from glyphnas.experiments.pyramids import starting_points
from glyphnas.experiments.report import write_report
from glyphnas.experiments.settings.search import SearchSettings
from glyphnas.experiments.settings.synth import SynthSettings
from glyphnas.experiments.standings import Standings
from glyphnas.experiments.tracking import tracking
from glyphnas.experiments.winners import write_best, write_winners
from glyphnas.experiments.workforce import executor_for, joined, own_hardware
from glyphnas.files import stamp
from glyphnas.nas import journal
from glyphnas.nas.history import History
from glyphnas.nas.jobs import Job
from glyphnas.nas.plan import Plan
from glyphnas.nas.search import Search
from glyphnas.nas.strategies import strategy_named
from glyphnas.progress import Progress
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.documents import load_space, space_to_json
from glyphnas.search_space.space import Space
from glyphnas.training.recipe import Recipe, load_recipe

CLOSING_SECONDS = 25  # kept back from --time for starting Python, stopping Ray and the report


def run(settings: SearchSettings, progress: Progress) -> Standings:
    began, out, recipe = time.monotonic(), settings.out, search_recipe(settings)
    space, make_strategy = _space(settings, recipe), strategy_named(settings.strategy)
    known = [] if settings.strategy == "random" else starting_points(settings.start_from, space)
    seconds = max(settings.seconds - CLOSING_SECONDS, settings.seconds / 2)
    plan = Plan(settings.children or math.inf, seconds, settings.steps_in_final)
    own_hardware(settings)
    check_folder(out, journal.NAME, "search")
    Backbone(recipe.backbone, space.frame.strides, weights_file(recipe.backbone))  # fail early
    source = data_source(settings, progress)
    data = open_training_data(source, settings, progress)
    identity = basis(data, recipe) | {
        "space": space_to_json(space),
        "strategy": settings.strategy,
        "start_from": "shipped" if settings.start_from == "shipped" else digest(known),
        "rungs": settings.steps_by_rung,
        "max_latency": settings.milliseconds,
        "seed": settings.seed,
    }
    with locked(out):
        header = _earlier_header(out, identity)
        known = [tuple(decisions) for decisions in header.get("known", known)]
        search = Search(out / journal.NAME, make_strategy(space, settings.seed, known), began)
        history = search.history
        if header:
            progress.note(f"Resuming after {len(history.screened)} children.")
        else:
            header = {"id": uuid.uuid4().hex, "time": time.time(), "data": str(source)}
            header |= {"recipe": str(settings.recipe), "settings": identity, "known": known}
            search.record("began", **stamp(journal.KIND, journal.VERSION), **header)
        try:
            with tracking(out, progress):
                if not search.is_done(plan):
                    _search(search, plan, data, recipe, settings, progress)
        finally:
            if history.leader:
                write_winners(Standings(history, out))
                write_report(Standings(history, out), data.validation)
    if not history.leader:
        causes = [result.cause for result in history.results if result.cause]
        raise GlyphnasError(
            f"{out}: every child failed; the first with {causes[0]}"
            if causes
            else f"{out}: no child finished in time; run it again with a longer --time"
        )
    return Standings(history, out)


def search_recipe(settings: SearchSettings) -> Recipe:
    recipe = with_backbone(load_recipe("neast", settings.recipe), settings)
    if recipe.backbone.weights == "none":
        raise InputError("a search needs a backbone with weights, since children do not train it")
    return recipe


def data_source(settings: SearchSettings, progress: Progress) -> Path:
    if not settings.data and not (cache_home() / "scenes").exists():
        counts = {"train": SynthSettings.train, "test": SynthSettings.test}
        write_scenes(cache_home() / "scenes", counts, 0, progress)
    return settings.data or cache_home() / "scenes"


def basis(data: TrainingData, recipe: Recipe) -> dict[str, Any]:
    """What the cached features depend on."""
    backbone = backbone_identity(recipe.backbone)
    return {"data": data.digest, "backbone": backbone, "word_height": recipe.word_height}


def trial_job(history: History) -> Job:
    """One that takes as much memory as any."""
    return Job(history.space.build(history.space.sample(Random(0))), 10, 0, final=True)


def _space(settings: SearchSettings, recipe: Recipe) -> Space:
    space = load_space(settings.space)
    frame = reframed(space.frame, recipe)
    growth = frame.width**2 * frame.repeats / (space.frame.width**2 * space.frame.repeats)
    flops = settings.max_flops or (space.max_flops and growth * space.max_flops)
    return replace(space, frame=frame, max_flops=int(flops) if flops else None)


def _earlier_header(out: Path, identity: dict[str, Any]) -> journal.Event:
    """The first event of the search to resume. One that has trained nothing makes way."""
    if not (path := out / journal.NAME).exists():
        return {}
    header = next(events := journal.read_events(path), {})
    if not any(event["event"] == "prepared" for event in events):
        path.unlink()
        return {}
    check_same(out, "search", header["settings"], identity)
    return header


def _search(
    search: Search,
    plan: Plan,
    data: TrainingData,
    recipe: Recipe,
    settings: SearchSettings,
    progress: Progress,
) -> None:
    history, out = search.history, settings.out
    with joined(settings):
        preparation = Preparation(history, out, data, recipe, own_hardware(settings))
        if not history.prepared:
            preparation.prepare(search, settings.seconds, progress)

        def measure(architectures: Sequence[Architecture]) -> list[float]:
            times = preparation.stopwatch.behind_backbone(architectures)
            return [round(history.timings.backbone + each, 2) for each in times]

        with executor_for(
            preparation.nursery(), trial_job(history), settings, progress
        ) as executor:
            leader = None
            for _ in search.run(executor, plan, measure):
                if history.leader is not leader:
                    leader = history.leader
                    write_best(history, out)
                _tell_progress(search, plan, progress)


def _tell_progress(search: Search, plan: Plan, progress: Progress) -> None:
    history = search.history
    if (final := history.final) and final.limits == plan.limits:
        judged = sum(key in history.judged for key in final.keys)
        detail = f"{judged} of {len(final.keys)} trainings of {final.steps} steps"
        progress.update("The final", judged / len(final.keys), detail)
        return
    detail = f"{len(history.screened)} children"
    if leader := history.leader:
        detail += f", best F {leader.longest.reward:.3f} at {leader.longest.steps} steps"
    done = max(len(history.screened) / plan.children, search.seconds / plan.seconds)
    progress.update("Searching", done, detail)
