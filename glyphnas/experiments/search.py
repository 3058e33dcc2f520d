"""`glyphnas search`."""

import math
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path

import torch

from glyphnas.data.synthetic import write_scenes
from glyphnas.detectors.backbone import Backbone, backbone_identity
from glyphnas.errors import GlyphnasError, InputError
from glyphnas.experiments.folders import check_folder, check_same, locked
from glyphnas.experiments.learning import TrainingData, open_training_data, with_backbone
from glyphnas.experiments.preparation import prepare_search
from glyphnas.experiments.report import write_report
from glyphnas.experiments.settings.durations import parse_duration
from glyphnas.experiments.settings.search import SearchSettings
from glyphnas.experiments.settings.synth import SynthSettings
from glyphnas.experiments.standings import Standings
from glyphnas.experiments.tracking import tracking
from glyphnas.files import stamp, write_json
from glyphnas.nas import journal
from glyphnas.nas.history import History
from glyphnas.nas.jobs import Executor
from glyphnas.nas.search import Limits, Search
from glyphnas.nas.strategies import make_strategy
from glyphnas.nas.worker import InProcessExecutor, Worker
from glyphnas.progress import Progress
from glyphnas.search_space.documents import architecture_to_json, load_space, space_to_json
from glyphnas.training.child import Nursery
from glyphnas.training.hardware import Hardware, find_hardware
from glyphnas.training.recipe import Recipe

BEST = "best.json"
CLOSING_SECONDS = 8  # kept back from --time for stopping Ray and writing the report


def run(settings: SearchSettings, progress: Progress) -> Standings:
    began, out = time.monotonic(), settings.out
    space, recipe = load_space(settings.space), with_backbone(Recipe(), settings)
    strategy = make_strategy(settings.strategy, space, settings.seed)
    seconds = max(settings.seconds - CLOSING_SECONDS, settings.seconds / 2)
    limits = Limits(settings.children or math.inf, seconds)
    # The driver prepares the search, and need not have the GPUs of the cluster that it joins.
    hardware = find_hardware("auto" if settings.address else settings.device)
    check_folder(out, journal.NAME, "search")
    if recipe.backbone.weights == "none":
        raise InputError(
            "a search needs a backbone with weights, since its children do not train it"
        )
    Backbone(recipe.backbone, space.frame.strides, pretrained=True)  # fails before --out is taken
    source = settings.data or _synthetic_scenes(out, progress)
    data = open_training_data(source, settings, progress)
    identity = {
        "data": data.digest,
        "space": space_to_json(space),
        "strategy": settings.strategy,
        "backbone": backbone_identity(recipe.backbone),
        "child_steps": settings.child_steps,
        "seed": settings.seed,
    }
    with locked(out):
        search = Search(out / journal.NAME, strategy, began)
        history = search.history
        if history.began:
            check_same(out, "search", history.began["settings"], identity)
            progress.note(f"Resuming after {len(history.finished)} children.")
        else:
            header = {"id": uuid.uuid4().hex, "data": str(source), "settings": identity}
            search.record("began", **stamp(journal.KIND, journal.VERSION), **header)
        try:
            with tracking(history, out, progress):
                if len(history.finished) < limits.children and search.seconds < limits.seconds:
                    _search(search, data, settings, limits, hardware, progress)
        finally:
            if history.best:
                write_json(out / BEST, architecture_to_json(history.best.architecture))
                write_report(history, out)
    if not history.best:
        causes = [child.result.cause for child in history.finished if child.result]
        raise GlyphnasError(
            f"{out}: every child failed; the first with {causes[0]}"
            if causes
            else f"{out}: no child finished in time; run it again with a longer --time"
        )
    return Standings(history, out)


def _search(
    search: Search,
    data: TrainingData,
    settings: SearchSettings,
    limits: Limits,
    hardware: Hardware,
    progress: Progress,
) -> None:
    history, out = search.history, settings.out
    with ExitStack() as stack:
        device, start = _workers(settings, stack)
        entry, weights = prepare_search(
            search,
            data,
            with_backbone(Recipe(), settings),
            settings.seconds,
            hardware,
            out,
            progress,
        )
        executor = stack.enter_context(start(partial(Worker, Nursery(entry, weights, device))))
        best = None
        for _ in search.run(executor, limits, settings.child_steps, settings.seed):
            if history.best and history.best is not best:
                best = history.best
                write_json(out / BEST, architecture_to_json(best.architecture))
            done = max(len(history.finished) / limits.children, search.seconds / limits.seconds)
            progress.update("Searching", done, _so_far(history))


def _workers(
    settings: SearchSettings, stack: ExitStack
) -> tuple[str, Callable[[Callable[[], Worker]], AbstractContextManager[Executor]]]:
    """The workers' device, and how to start them. Ray comes up first, so that it fails early."""
    timeout = parse_duration(settings.child_timeout)
    if settings.workers == 0:
        return settings.device, lambda make_worker: nullcontext(InProcessExecutor(make_worker()))
    from glyphnas.cluster.connection import connected, place_workers
    from glyphnas.cluster.executor import tune_executor

    stack.enter_context(connected(settings.address))
    placement = place_workers(settings.workers, settings.device)

    @contextmanager
    def start(make_worker: Callable[[], Worker]) -> Iterator[Executor]:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)  # the controller's idle threads would spin on the workers' cores
        with tune_executor(make_worker, placement, timeout) as executor:
            yield executor

    return placement.device, start


def _so_far(history: History) -> str:
    best = history.best
    return f"{len(history.finished)} children" + (
        f", best F {best.reward:.3f} ({best.id})" if best else ""
    )


def _synthetic_scenes(out: Path, progress: Progress) -> Path:
    folder = out / ".scenes"
    if not folder.exists():
        write_scenes(
            folder, {"train": SynthSettings.train, "test": SynthSettings.test}, 0, progress
        )
    return folder
