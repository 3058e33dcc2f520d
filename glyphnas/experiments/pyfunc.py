"""A trained model in MLflow's own form, which `mlflow.pyfunc.load_model` runs."""

import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import mlflow.pyfunc
from mlflow import MlflowClient

from glyphnas.experiments.load import load
from glyphnas.inference.model_folder import CARD, WEIGHTS


def log_model(client: MlflowClient, run: str, folder: Path) -> None:
    """As `runs:/RUN/model`. It names this module as its loader, so nothing is pickled."""
    with tempfile.TemporaryDirectory() as scratch:
        (files := Path(scratch, "detector")).mkdir()
        for name in (CARD, WEIGHTS):
            shutil.copy(folder / name, files)
        mlflow.pyfunc.save_model(
            path := str(Path(scratch, "model")),
            loader_module=__name__,
            data_path=str(files),
            pip_requirements=[f"glyphnas=={version('glyphnas')}"],
        )
        client.log_artifacts(run, path, "model")


class _Served:
    def __init__(self, folder: str) -> None:
        self._detector = load(folder)

    def predict(self, pictures: Any, params: Any = None) -> list[list[dict[str, Any]]]:
        """For each picture, its words' `polygon` and `score`. A table's first column is read."""
        pictures = pictures.iloc[:, 0] if hasattr(pictures, "iloc") else pictures
        single = isinstance(pictures, str | bytes | Path) or getattr(pictures, "ndim", 0) == 3
        return [
            [
                {"polygon": word.polygon.tolist(), "score": word.score}
                for word in self._detector(each)
            ]
            for each in ([pictures] if single else pictures)
        ]


def _load_pyfunc(folder: str) -> _Served:
    """MLflow looks for this name."""
    return _Served(folder)
