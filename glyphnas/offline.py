"""The one place that keeps Ray, MLflow, ONNX Runtime and the model hub from contacting anybody."""

import os
import secrets
import site
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

SILENCE = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "ORT_DISABLE_TELEMETRY": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
}


def silence_libraries() -> None:
    """To be called before any of them is imported."""
    os.environ.update(SILENCE)


def private_ray() -> dict[str, str]:
    """The environment of an embedded Ray. A fresh token keeps the machine's other users out."""
    return SILENCE | {
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _token(),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }


def incurious_home(folder: Path) -> dict[str, str]:
    """Makes `folder` a home in which to start Ray, and returns the variables that say so.

    Even with statistics off, Ray asks three clouds' metadata addresses where it runs, unless a
    cluster file in its home says so.
    """
    (folder / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    return {"HOME": str(folder), "PYTHONUSERBASE": site.getuserbase()}


@cache
def _token() -> str:
    """One for the whole process, because Ray reads it only once."""
    return os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32)


@contextmanager
def environment(changes: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
