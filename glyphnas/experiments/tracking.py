"""MLflow as a view of the journal: a parent run for the search, and a nested run for each child."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlflow.entities import ViewType

from glyphnas.experiments.standings import child_to_json
from glyphnas.experiments.store import log_batch, open_store
from glyphnas.nas.history import Child, History
from glyphnas.progress import Progress
from glyphnas.search_space.documents import architecture_to_json
from glyphnas.search_space.drawing import draw_svg

SYNC_SECONDS = 5
CLOSING_SECONDS = 60


class Mirror:
    """Logs whatever the history holds and the store does not, so it can always catch up."""

    def __init__(self, history: History, folder: Path) -> None:
        self._history = history
        self._client, self.experiment = open_store(folder)
        runs = {run.data.tags.get("glyphnas.child"): run.info for run in self._runs()}
        self._ids = {name: info.run_id for name, info in runs.items()}
        self._logged = {name for name, info in runs.items() if info.status != "RUNNING"}
        self._synced, self._best = 0, 0.0
        self.parent = self._run(None, folder.resolve().name, {})
        log_batch(
            self._client,
            self.parent,
            {},
            history.began["settings"] | {"data": history.began["data"]},
        )

    def sync(self) -> None:
        for child in self._history.finished[self._synced :]:
            self._best = max(self._best, child.reward or 0)
            if child.id not in self._logged:
                self._log_child(child)
            self._synced += 1

    def close(self, status: str) -> None:
        self.sync()
        if best := self._history.best:
            self._client.set_tag(self.parent, "glyphnas.best", best.id)
            self._log_architecture(self.parent, best, "best")
        self._client.set_terminated(self.parent, status)

    def reopen(self) -> None:
        self._client.update_run(self.parent, "RUNNING")

    def _log_child(self, child: Child) -> None:
        facts = child_to_json(child)
        tags = {"mlflow.parentRunId": self.parent, "glyphnas.child": child.id}
        if facts["cause"]:
            tags["glyphnas.cause"] = facts["cause"][:4000]
        run = self._run(child.id, child.id + " (NAS-FPN)" * child.published, tags)
        metrics = {name: facts[name] for name in ("reward", "seconds", "parameters", "flops")}
        log_batch(
            self._client,
            run,
            {name: [(0, value)] for name, value in metrics.items()},
            {"number": child.number, "steps": facts["steps"]},
        )
        self._log_architecture(run, child, "architecture")
        curves = {
            "child_reward": child.reward,
            "best_reward": self._best,
            "entropy": child.proposal.entropy,
        }
        log_batch(
            self._client,
            self.parent,
            {name: [(self._synced + 1, value)] for name, value in curves.items()},
            {},
        )
        self._client.set_terminated(run, "FAILED" if child.reward is None else "FINISHED")

    def _log_architecture(self, run: str, child: Child, name: str) -> None:
        self._client.log_dict(run, architecture_to_json(child.architecture), f"{name}.json")
        self._client.log_text(run, draw_svg(child.architecture), f"{name}.svg")

    def _run(self, child: str | None, name: str, tags: dict[str, str]) -> str:
        """The run of a child, or of the search. One that a crash left unfinished is taken up."""
        if child not in self._ids:
            tags = tags | {"glyphnas.search": self._history.began["id"]}
            run = self._client.create_run(self.experiment, tags=tags, run_name=name)
            self._ids[child] = run.info.run_id
        return str(self._ids[child])

    def _runs(self) -> Iterator[Any]:
        query = f"tags.`glyphnas.search` = '{int(self._history.began['id'], 16):032x}'"
        token = None
        while True:
            page = self._client.search_runs(
                [self.experiment], query, ViewType.ALL, page_token=token
            )
            yield from page
            if not (token := page.token):
                return


@contextmanager
def tracking(history: History, folder: Path, progress: Progress) -> Iterator[None]:
    """Mirror the history from a thread. A slow or broken MLflow never holds the search up."""
    ending, status = threading.Event(), "FAILED"

    def follow() -> None:
        mirror, warned = None, False
        while True:
            last = ending.is_set()
            try:
                if mirror is None:
                    mirror = Mirror(history, folder)
                    mirror.reopen()
                mirror.close(status) if last else mirror.sync()
            except Exception as error:
                mirror = None
                if not warned:
                    progress.note(f"MLflow is behind, and will catch up when it can: {error}")
                    warned = True
            if last:
                return
            ending.wait(SYNC_SECONDS)

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
        status = "FINISHED"
    except KeyboardInterrupt:
        status = "KILLED"
        raise
    finally:
        ending.set()
        thread.join(CLOSING_SECONDS)
