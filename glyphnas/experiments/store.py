"""MLflow's store: SQLite in the run's folder, unless MLFLOW_TRACKING_URI names another."""

import logging
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mlflow import MlflowClient
from mlflow.entities import Metric, Param

EXPERIMENT = "glyphnas"


def tracking_uri(folder: Path) -> str:
    own = f"sqlite:///{quote(str((folder / 'mlflow.db').absolute()))}"
    return os.environ.get("MLFLOW_TRACKING_URI") or own


def open_store(folder: Path) -> tuple[MlflowClient, str]:
    """A client, and the id of our experiment."""
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")  # its own seven take minutes
    client = MlflowClient(tracking_uri(folder))
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or EXPERIMENT
    if found := client.get_experiment_by_name(name):
        return client, found.experiment_id
    served = client.tracking_uri.startswith(("http", "databricks"))
    artifacts = None if served else (folder / "mlflow-artifacts").absolute().as_uri()
    return client, client.create_experiment(name, artifacts)


def log_batch(
    client: MlflowClient,
    run: str,
    curves: Mapping[str, Sequence[tuple[int, float | None]]],
    params: Mapping[str, Any],
) -> None:
    """Each curve's points are (step, value). Those without a value are left out."""
    now = int(1000 * time.time())
    metrics = [
        Metric(name, value, now, step)
        for name, points in curves.items()
        for step, value in points
        if value is not None
    ]
    client.log_batch(run, metrics, [Param(name, str(value)) for name, value in params.items()])
