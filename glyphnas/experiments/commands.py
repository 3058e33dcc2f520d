"""From a settings dataclass to the function that runs it. Heavy imports wait until it is called."""

import os
from collections.abc import Callable
from dataclasses import fields, replace
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any

from glyphnas.offline import silence_libraries
from glyphnas.progress import Progress


def command_name(settings: object) -> str:
    """`settings.NAME` is run by `experiments.NAME`, and shown by `cli.NAME`."""
    return settings.__module__.rpartition(".")[2]


def run_command(settings: Any, progress: Progress) -> Any:
    silence_libraries()
    # By default torch's idle threads spin, which is ruinous once another program wants a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    return import_module(f"glyphnas.experiments.{command_name(settings)}").run(settings, progress)


def as_function[**P](settings_class: Callable[P, Any]) -> Callable[P, Any]:
    """The command for Python: the settings are its arguments, and strings do for paths."""

    @wraps(settings_class, updated=())
    def function(*args: P.args, **kwargs: P.kwargs) -> Any:
        progress: Any = kwargs.pop("progress", Progress())
        settings = settings_class(*args, **kwargs)
        values = {f.name: _coerced(getattr(settings, f.name), f.type) for f in fields(settings)}
        return run_command(replace(settings, **values), progress)

    return function


def _coerced(value: Any, kind: Any) -> Any:
    single = isinstance(value, str | os.PathLike)
    if kind == list[Path]:
        return [Path(item) for item in ([value] if single else value)]
    if kind == tuple[str, ...]:
        return (value,) if single else tuple(value)
    return Path(value) if single and kind in (Path, Path | None) else value
