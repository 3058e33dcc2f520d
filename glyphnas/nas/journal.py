"""The record of a search: one JSON event a line, on disk before anything acts on it."""

import json
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from glyphnas.errors import InputError
from glyphnas.files import check_stamp, naming

NAME = "journal.jsonl"
KIND = "journal"
VERSION = 1
Event = dict[str, Any]


def read_events(path: Path, kind: str = KIND, skip: int = 0) -> Iterator[Event]:
    """The whole lines. A last line without its end was cut off mid-write, and never happened."""
    with path.open("rb") as file:
        for number, line in islice(enumerate(file, 1), skip, None):
            if not line.endswith(b"\n"):
                return
            try:
                event = json.loads(line)
            except ValueError:
                event = None
            if number == 1:
                check_stamp(event, kind, VERSION, path)
            if not isinstance(event, dict) or "event" not in event:
                raise InputError(f"{path}, line {number}: damaged; expected an event in JSON")
            yield event


def append_event(path: Path, event: Event) -> None:
    with naming(path), path.open("ab") as file:
        file.write(json.dumps(event, separators=(",", ":"), allow_nan=False).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())


def drop_torn_line(path: Path) -> None:
    os.truncate(path, path.read_bytes().rfind(b"\n") + 1)
