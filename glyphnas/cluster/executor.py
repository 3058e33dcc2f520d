"""The executor on Ray Tune, which places the workers and restarts them."""

import logging
import queue
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray import tune

from glyphnas.cluster.connection import Placement
from glyphnas.cluster.dispatcher import Dispatcher
from glyphnas.cluster.trial import WorkerTrial
from glyphnas.errors import GlyphnasError
from glyphnas.nas.jobs import Job, Result
from glyphnas.nas.worker import Worker
from glyphnas.offline import environment

MAX_DEATHS = 5  # for each worker, with no report from any in between
TUNE_SETTINGS = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "86400",  # the journal is the record, not Tune's snapshots
    "RAY_AIR_NEW_OUTPUT": "0",
}


class _Link(tune.Callback, tune.Stopper):
    """Carries results out of Tune's thread, and the order to stop into it."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.results: queue.SimpleQueue[Result | Exception] = queue.SimpleQueue()
        self.stopping = False
        self.deaths = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return _Link, (self.workers,)  # Tune pickles its configuration, and copies it

    def __deepcopy__(self, memo: object) -> "_Link":
        return self

    def on_trial_result(self, result: dict[str, Any], **_: Any) -> None:
        self.deaths = 0
        if result["child"]:
            self.results.put(Result(**result["child"]))

    def on_trial_recover(self, trial: Any, **_: Any) -> None:
        self.deaths += 1
        if self.deaths > MAX_DEATHS * self.workers:
            self.results.put(GlyphnasError(f"Ray's workers keep dying: {trial.get_error()}"))

    def __call__(self, trial_id: str, result: dict[str, Any]) -> bool:
        return False

    def stop_all(self) -> bool:
        return self.stopping


class TuneExecutor:
    def __init__(self, dispatcher: Any, link: _Link) -> None:
        self._dispatcher, self._link = dispatcher, link
        # Spare jobs wait in the dispatcher, so that no worker waits for the driver.
        self.capacity = link.workers + 1 + link.workers // 4

    def submit(self, job: Job) -> None:
        self._dispatcher.put.remote(job)

    def next_result(self, timeout: float) -> Result | None:
        try:
            outcome = self._link.results.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


@contextmanager
def tune_executor(
    make_worker: Callable[[], Worker], placement: Placement, timeout: float
) -> Iterator[TuneExecutor]:
    """Needs a connected Ray. A job that takes over `timeout` seconds fails."""
    dispatcher = ray.remote(Dispatcher).options(num_cpus=0).remote()
    logging.getLogger("ray.tune").setLevel(logging.CRITICAL)  # a dead worker is no stack trace
    link = _Link(placement.workers)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as storage:
        tuner = tune.Tuner(
            tune.with_resources(WorkerTrial, {"cpu": placement.cpus, "gpu": placement.gpus}),
            param_space={"dispatcher": dispatcher, "make_worker": make_worker, "timeout": timeout},
            tune_config=tune.TuneConfig(num_samples=placement.workers),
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
                yield TuneExecutor(dispatcher, link)
            finally:
                link.stopping = True
                thread.join(timeout=30)
                ray.kill(dispatcher)
