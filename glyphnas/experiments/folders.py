"""An `--out` folder belongs to one run, and to one process at a time."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from glyphnas.errors import InputError


class BusyError(InputError):
    """Another process holds the folder."""


def check_folder(folder: Path, marker: str, kind: str) -> None:
    """Refuse anything but a new or empty folder, or one in which `marker` shows a run of ours."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; --out needs a folder")
    if not (folder / marker).exists() and any(folder.glob("[!.]*")):
        raise InputError(f"{folder}: holds other files, and no {kind}; choose another --out")


def check_same(folder: Path, kind: str, before: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Refuse to resume with other settings, naming them."""
    before, now = json.loads(json.dumps([before, now]))
    differences = [
        f"other {name}"
        if isinstance(value, dict) or name == "data"
        else f"{name} {before.get(name)}, not {value}"
        for name, value in now.items()
        if before.get(name) != value
    ]
    if differences:
        raise InputError(
            f"{folder}: holds another {kind}, with {'; '.join(differences)}. "
            "Repeat its settings to resume it, or choose another --out"
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops the lock when its process dies, however that happens."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise BusyError(f"{folder}: another glyphnas process is working in it") from None
    with lock:
        yield
