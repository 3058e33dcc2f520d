"""What is wrong with a set's labels: raised at once, or collected for `data check`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from glyphnas.errors import InputError


@dataclass(frozen=True)
class Fault:
    """`message` names the file and the place in it. A `fatal` fault stops other commands."""

    kind: str
    message: str
    fatal: bool = False


class Faults:
    def __init__(self, *, collect: bool = False) -> None:
        self.found: list[Fault] = []
        self._collect = collect

    def note(self, kind: str, message: str) -> None:
        """Something that a person should look at, but that the product can work with."""
        self.found.append(Fault(kind, message))

    def fail(self, kind: str, message: str) -> None:
        if not self._collect:
            raise InputError(message) from None
        self.found.append(Fault(kind, message, fatal=True))

    @contextmanager
    def catching(self, kind: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.fail(kind, str(error))
