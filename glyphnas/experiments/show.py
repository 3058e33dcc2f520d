"""`glyphnas show`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from glyphnas.errors import InputError
from glyphnas.experiments.settings.show import ShowSettings
from glyphnas.experiments.standings import Standings
from glyphnas.nas import journal
from glyphnas.nas.history import History
from glyphnas.progress import Progress
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.cost import pyramid_cost
from glyphnas.search_space.documents import architecture_to_json, load_architecture


@dataclass(frozen=True)
class ShownArchitecture:
    architecture: Architecture

    def to_json(self) -> dict[str, Any]:
        return architecture_to_json(self.architecture) | asdict(pyramid_cost(self.architecture))


def run(settings: ShowSettings, progress: Progress) -> Standings | ShownArchitecture:
    if settings.path.is_dir():
        return Standings(read_search(settings.path), settings.path)
    return ShownArchitecture(load_architecture(settings.path))


def read_search(folder: Path) -> History:
    if not (folder / journal.NAME).is_file():
        raise InputError(f"{folder}: holds no search: expected {journal.NAME} in it")
    return History.read(folder / journal.NAME)
