"""A strategy's state beside the journal. It only speeds resuming up: the journal suffices."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from glyphnas.errors import InputError
from glyphnas.nas.strategy import Strategy
from glyphnas.training.tensors import load_tensors, save_tensors

NAME = "strategy.safetensors"
KIND = "strategy"
EVERY_SECONDS = 20


class Snapshots:
    """A snapshot names the journal's offset and content, and is ignored beside any other."""

    def __init__(self, journal: Path, strategy: Strategy) -> None:
        self._journal, self._strategy, self._path = journal, strategy, journal.with_name(NAME)
        self._saved = time.monotonic()

    def restore(self) -> None:
        with suppress(InputError):
            tensors, details = load_tensors(self._path, KIND)
            if details["journal"] == self._digest(details["offset"]):
                self._strategy.restore(tensors)

    def save(self) -> None:
        self._saved, offset = time.monotonic(), self._journal.stat().st_size
        if tensors := self._strategy.snapshot():
            save_tensors(self._path, KIND, tensors, offset=offset, journal=self._digest(offset))

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved >= EVERY_SECONDS:
            self.save()

    def _digest(self, offset: int) -> str:
        with self._journal.open("rb") as file:
            return hashlib.sha256(file.read(offset)).hexdigest()
