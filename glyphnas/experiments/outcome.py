"""A command's result, where its JSON is simply its fields."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Outcome:
    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return fields | {name: str(each) for name, each in fields.items() if isinstance(each, Path)}
