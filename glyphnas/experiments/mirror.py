"""MLflow as a view of the journal: a parent run for the search, and a nested run for each child."""

import json
import os
import sys
import threading
from collections import Counter
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import RunInfo, ViewType

from glyphnas.experiments.standings import Standings, role
from glyphnas.experiments.store import Curves, log_architecture, log_batch, open_store, runs_page
from glyphnas.experiments.winners import exported
from glyphnas.nas import journal
from glyphnas.nas.history import Child, History
from glyphnas.nas.jobs import Result

SYNC_SECONDS = 3
PARENT = "parent"
CHUNK = 50  # results between two bookmarks
BOOKMARK = "glyphnas.results"
Points = dict[str, list[tuple[int, float | None]]]
COLUMNS = "reward", "steps", "final_f", "latency_ms"


class Mirror:
    """Logs the results past the parent run's bookmark, so it can always catch up.

    A point's time follows from the journal, so one that is logged twice is stored once.
    """

    def __init__(self, history: History, folder: Path) -> None:
        self._history, self._folder = history, folder
        self._client, self.experiment = open_store(folder)
        self._runs: dict[str, RunInfo] = {}
        found = self._find(PARENT)
        self._parent = found.info if found else self._create(PARENT, folder.resolve().name)
        self.parent = self._parent.run_id
        self.synced = int(found.data.tags.get(BOOKMARK, 0)) if found else 0
        self._may_exist = {r.id for r in history.results[: self.synced + CHUNK] if found}
        settings = history.began["settings"] | {"data": history.began["data"]}
        log_batch(self._client, self.parent, {}, {} if found and found.data.params else settings)
        self._client.update_run(self.parent, "RUNNING")

    def sync(self) -> None:
        while results := self._history.results[self.synced : self.synced + CHUNK]:
            curves: Points = {}
            by_child: dict[str, list[Result]] = {}
            for result in results:
                child = self._history.children[result.id]
                by_child.setdefault(child.id, []).append(result)
                name = "final_f" if result.final else f"reward_{result.steps}_steps"
                curves.setdefault(name, []).append((child.number, result.reward))
                if result is child.results[0]:
                    curves.setdefault("entropy", []).append((child.number, child.proposal.entropy))
            for name, own in by_child.items():
                self._log_results(self._history.children[name], own)
            self.synced += len(results)
            self._log(self.parent, curves, {}, {BOOKMARK: self.synced})

    def close(self, status: str) -> None:
        self.sync()
        if best := self._history.best():
            verdict = Standings(self._history, self._folder).verdict
            tags = {"glyphnas.best": best[0].id, "mlflow.note.content": verdict}
            self._log(self.parent, {"best_f": [(self.synced, best[1])]}, {}, tags)
            log_architecture(self._client, self._parent, exported(self._history, best[0]))
        self._client.set_terminated(self.parent, status)

    def save_view(self) -> str:
        """Saves a table of the children, best first, and returns its page on MLflow's server."""
        view = {
            "searchFilter": f"tags.mlflow.parentRunId = '{self.parent}'",
            "orderByKey": "metrics.`reward`",
            "orderByAsc": False,
            "selectedColumns": [f"metrics.`{name}`" for name in COLUMNS] + ["params.`origin`"],
        }
        key = f"mlflow.sharedViewState.{self.parent}"
        self._client.set_experiment_tag(self.experiment, key, json.dumps(view))
        return f"{runs_page(self.experiment)}&viewStateShareKey={self.parent}"

    def _log_results(self, child: Child, results: list[Result]) -> None:
        run, curves, is_new = self._run(child), Points(), results[0] is child.results[0]
        for result in results:
            step = result.seed % 1000 if result.final else result.steps
            for name, value in _metrics(child, result).items():
                curves.setdefault(name, []).append((step, value))
        causes = [result.cause for result in results if result.cause]
        tags = {"glyphnas.cause": causes[-1][:4000]} if causes else {}
        self._log(run.run_id, curves, _structure(child) if is_new else {}, tags)
        if is_new:
            log_architecture(self._client, run, exported(self._history, child))
            status = "FAILED" if child.reward is None else "FINISHED"
            self._client.set_terminated(run.run_id, status)

    def _log(self, run: str, curves: Curves, params: dict[str, Any], tags: dict[str, Any]) -> None:
        log_batch(self._client, run, curves, params, tags, self._history.began["time"])

    def _run(self, child: Child) -> RunInfo:
        if child.id not in self._runs:
            if found := child.id in self._may_exist and self._find(child.id):
                self._runs[child.id] = found.info
            else:
                name = child.id + " (NAS-FPN)" * child.published
                self._runs[child.id] = self._create(child.id, name, self.parent)
        return self._runs[child.id]

    def _create(self, child: str, name: str, parent: str | None = None) -> RunInfo:
        tags = {"glyphnas.run": self._key(child)} | (
            {"mlflow.parentRunId": parent} if parent else {}
        )
        return self._client.create_run(self.experiment, tags=tags, run_name=name).info

    def _find(self, child: str) -> Any:
        return _find_run(self._client, self.experiment, self._key(child))

    def _key(self, child: str) -> str:
        return self._history.began["id"] + child


def search_link(client: MlflowClient, experiment: str, search: str) -> dict[str, str]:
    """The tags that name a search, and link to its run if that is in the same store."""
    tags = {"glyphnas.found_by": search}
    if found := _find_run(client, experiment, search + PARENT):
        page = f"#/experiments/{experiment}/runs/{found.info.run_id}"
        tags["glyphnas.search_run"] = found.info.run_id
        tags["mlflow.note.content"] = f"Its pyramid was found by [this search]({page})."
    return tags


def _find_run(client: MlflowClient, experiment: str, key: str) -> Any:
    query = f"tags.`glyphnas.run` = '{''.join(filter(str.isalnum, key))}'"
    return next(iter(client.search_runs([experiment], query, ViewType.ALL, 1)), None)


def _metrics(child: Child, result: Result) -> dict[str, float | None]:
    if result.final:
        return {"final_f": result.reward}
    values = {"reward": result.reward, "steps": result.steps, "seconds": result.seconds}
    if result is child.results[0]:
        values |= {"screen_reward": result.reward, "latency_ms": child.latency}
        values |= {"parameters": child.parameters, "flops": child.flops}
    return values


def _structure(child: Child) -> dict[str, Any]:
    """What the children can be sorted and filtered by."""
    architecture = child.architecture
    cells = architecture.cells
    kinds = Counter(cell.convolution for cell in cells)
    return {
        "number": child.number,
        "origin": role(child) or "strategy",
        "intermediate_cells": architecture.intermediate,
        "finest_cells": sum(cell.level == 0 for cell in cells),
        "global_pooling_cells": sum(cell.operation != "sum" for cell in cells),
    } | {f"cells_{kind}": kinds[kind] for kind in child.space.convolutions}


def follow(folder: Path) -> None:
    """Mirror the journal until standard input gives the search's status. Faults go to the output.

    If the input ends without one, the search was killed, and this process goes with it.
    """
    history, mirror, ending = History(), None, threading.Event()
    status: list[str] = []

    def listen() -> None:
        status.append(sys.stdin.read())
        if not status[0]:
            os._exit(1)
        ending.set()

    threading.Thread(target=listen, daemon=True).start()
    while True:
        last = ending.is_set()
        try:
            if history.catch_up(folder / journal.NAME).prepared:
                mirror = mirror or Mirror(history, folder)
                mirror.close(status[0]) if last else mirror.sync()
        except Exception as error:
            mirror = None
            print(" ".join(str(error).split()), flush=True)
        if last:
            return
        ending.wait(SYNC_SECONDS)


if __name__ == "__main__":
    follow(Path(sys.argv[1]))
