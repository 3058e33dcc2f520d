"""The executor on Ray Tune, which places the workers and restarts them."""

import logging
import queue
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray import tune
from ray.tune.search import Searcher

from glyphnas.cluster.connection import last_line, on_node
from glyphnas.cluster.dispatcher import Dispatcher
from glyphnas.cluster.placement import Demand, Slot, living_nodes
from glyphnas.cluster.trial import Hire, WorkerTrial
from glyphnas.errors import GlyphnasError
from glyphnas.nas.jobs import Job, Result
from glyphnas.offline import environment
from glyphnas.progress import Progress

MAX_DEATHS = 5  # of one worker, with no report in between
LOOK_SECONDS = 2  # between looks for new nodes
PATIENCE_SECONDS = 30  # without any worker, until the user is told
TUNE_SETTINGS = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "86400",  # the journal is the record, not Tune's snapshots
    "TUNE_MAX_PENDING_TRIALS_PG": "100000",
    "RAY_AIR_NEW_OUTPUT": "0",
}


class _Hiring(Searcher):
    """Suggests a trial for each slot that has none, so a node that joins late gets work."""

    def __init__(self, demand: Demand) -> None:
        super().__init__()
        self._demand, self._looked = demand, -float("inf")
        self._wanted, self._hired = Counter[Slot](), Counter[Slot]()

    def suggest(self, trial_id: str) -> dict[str, float] | None:
        if time.monotonic() - self._looked > LOOK_SECONDS:
            self._wanted, self._looked = self._demand.slots(living_nodes()), time.monotonic()
        if not (slot := next(iter(self._wanted - self._hired), None)):
            return None
        self._hired[slot] += 1
        return slot._asdict()

    def on_trial_complete(self, *_: Any, **__: Any) -> None:
        """Workers end only with the search."""


class _Link(tune.Callback, tune.Stopper):
    """Carries results out of Tune's thread, and the order to stop into it."""

    def __init__(self, dispatcher: Any) -> None:
        self.dispatcher = dispatcher
        self.results: queue.SimpleQueue[Result | Exception] = queue.SimpleQueue()
        self.working: set[str] = set()
        self.stopping = False
        self._deaths: Counter[str] = Counter()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Link, (None,)  # Tune pickles its configuration, and copies it

    def __deepcopy__(self, memo: object) -> _Link:
        return self

    def on_trial_result(self, trial: Any, result: dict[str, Any], **_: Any) -> None:
        self.working.add(trial.trial_id)
        del self._deaths[trial.trial_id]
        if outcome := GlyphnasError(result["refusal"]) if result["refusal"] else result["child"]:
            self.results.put(outcome)

    def on_trial_recover(self, trial: Any, **_: Any) -> None:
        self.working.discard(trial.trial_id)
        if failure := ray.get(self.dispatcher.bury.remote(trial.trial_id)):
            self.results.put(failure)
        self._deaths[trial.trial_id] += 1
        if self._deaths[trial.trial_id] > MAX_DEATHS:
            cause = last_line(trial.get_error())
            self.results.put(GlyphnasError(f"Ray's workers keep dying: {cause}"))

    def __call__(self, trial_id: str, result: dict[str, Any]) -> bool:
        return False

    def stop_all(self) -> bool:
        return self.stopping


class TuneExecutor:
    def __init__(self, link: _Link, progress: Progress) -> None:
        self._link, self._progress = link, progress
        self._staffed: float | None = time.monotonic()

    @property
    def workers(self) -> int:
        return max(1, len(self._link.working))

    @property
    def capacity(self) -> int:
        """Spare jobs wait in the dispatcher, so that no worker waits for the driver."""
        return self.workers + 1 + self.workers // 4

    def submit(self, job: Job) -> None:
        self._link.dispatcher.put.remote(job)

    def next_result(self, timeout: float) -> Result | None:
        if self._link.working:
            self._staffed = time.monotonic()
        elif self._staffed and time.monotonic() - self._staffed > PATIENCE_SECONDS:
            self._staffed, free = None, ray.available_resources()
            self._progress.note(
                f"No worker is up: they are starting or fetching data, or Ray has no room. It has "
                f"{free.get('CPU', 0):g} CPUs and {free.get('GPU', 0):g} GPUs free. Waiting."
            )
        try:
            outcome = self._link.results.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


@contextmanager
def tune_executor(
    hire: Hire, demand: Demand, timeout: float, progress: Progress
) -> Iterator[TuneExecutor]:
    """Needs a connected Ray. A job that takes over `timeout` seconds fails."""
    demand.check(living_nodes())
    link = _Link(ray.remote(Dispatcher).options(**on_node()).remote())
    logging.getLogger("ray.tune").setLevel(logging.CRITICAL)  # a dead worker is no stack trace
    shared = {"dispatcher": link.dispatcher, "hire": hire, "timeout": timeout}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as storage:
        tuner = tune.Tuner(
            tune.with_resources(WorkerTrial, _resources),
            param_space=shared | {"device": demand.device},
            tune_config=tune.TuneConfig(search_alg=_Hiring(demand), num_samples=-1),
            run_config=tune.RunConfig(
                storage_path=storage,
                stop=link,
                callbacks=[link],
                failure_config=tune.FailureConfig(max_failures=-1),
                checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
                verbose=0,
            ),
        )

        def run_tune() -> None:
            try:
                tuner.fit()
                link.results.put(GlyphnasError("Ray Tune stopped its workers"))
            except Exception as error:
                link.results.put(GlyphnasError(f"Ray Tune failed: {error}"))

        thread = threading.Thread(target=run_tune, daemon=True)
        with environment(TUNE_SETTINGS):
            thread.start()
            try:
                yield TuneExecutor(link, progress)
            finally:
                link.stopping = True
                thread.join(timeout=30)
                ray.kill(link.dispatcher)


def _resources(config: dict[str, Any]) -> tune.PlacementGroupFactory:
    return tune.PlacementGroupFactory([{"CPU": config["cpus"], "GPU": config["gpus"]}])
