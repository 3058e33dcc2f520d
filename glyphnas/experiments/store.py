"""MLflow's store: SQLite in the run's folder, unless MLFLOW_TRACKING_URI names another."""

import json
import logging
import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunInfo, RunTag
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from glyphnas.errors import InputError
from glyphnas.files import parse_json, read_text
from glyphnas.search_space.documents import architecture_from_json
from glyphnas.search_space.drawing import draw_svg

EXPERIMENT = "glyphnas"
KIND = {"mlflow.experimentKind": "custom_model_development"}  # or its pages are for chat bots
ARCHITECTURE = "architecture.json"
Curves = Mapping[str, Sequence[tuple[int, float | None]]]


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
    return client, client.create_experiment(name, artifacts, KIND)


def runs_page(experiment: str) -> str:
    return f"/#/experiments/{experiment}/runs?workflowType=machine_learning"


def log_batch(
    client: MlflowClient,
    run: str,
    curves: Curves,
    params: Mapping[str, Any],
    tags: Mapping[str, Any] | None = None,
    when: float | None = None,
) -> None:
    """Each curve's points are (step, value). Those without a value are left out."""
    milliseconds = int(1000 * (when or time.time()))
    metrics = [
        Metric(name, value, milliseconds, step)
        for name, points in curves.items()
        for step, value in points
        if value is not None
    ]
    client.log_batch(
        run,
        metrics,
        [Param(name, str(value)) for name, value in params.items()],
        [RunTag(name, str(value)) for name, value in (tags or {}).items()],
    )


def log_architecture(client: MlflowClient, run: RunInfo, document: Mapping[str, Any]) -> None:
    """Its JSON, and a drawing that MLflow's pages show."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ARCHITECTURE).write_text(json.dumps(document, indent=2))
        drawing = draw_svg(architecture_from_json(document, run.run_id))
        Path(folder, "architecture.svg").write_text(drawing, "utf-8")
        # The client's own log_artifacts first reads the whole run back, a fifth of a child's cost.
        get_artifact_repository(run.artifact_uri, client.tracking_uri).log_artifacts(folder)


def read_logged_architecture(folder: Path, run: str) -> Any:
    client, _ = open_store(folder)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(client.download_artifacts(run, ARCHITECTURE, scratch))
            return parse_json(read_text(file), f"MLflow run {run}")
    except (MlflowException, OSError) as error:
        raise InputError(f"{folder / run}: no such child, nor an MLflow run: {error}") from None
