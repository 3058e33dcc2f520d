"""Finding the pyramids that `--arch` and `--start-from` name."""

import os
from pathlib import Path

from glyphnas.errors import InputError
from glyphnas.experiments.show import read_search
from glyphnas.files import parse_json, read_text
from glyphnas.nas import journal
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.documents import (
    FOUND_BY,
    architecture_from_json,
    load_architecture,
    shipped_architectures,
)
from glyphnas.search_space.space import Decisions, Space

RUN_PREFIX = "runs:/"
INHERITED = 4  # pyramids from an earlier search


def find_pyramid(given: str | Path) -> tuple[Architecture, str | None]:
    """A name, a file, a search's winner, its child by id or MLflow run, or any MLflow run.

    Also the id of the search that found it, if that is known.
    """
    path = Path(given)
    if str(given).startswith(RUN_PREFIX):
        if not os.environ.get("MLFLOW_TRACKING_URI"):
            raise InputError(f"{given}: set MLFLOW_TRACKING_URI, or give SEARCH_FOLDER/{path.name}")
        return _logged(path.parent, path.name)
    if (path / journal.NAME).is_file():
        path /= "best.json"
    elif not path.exists() and not path.suffix and (path.parent / journal.NAME).is_file():
        history = read_search(path.parent)
        if path.name in history.children:
            return history.children[path.name].architecture, history.began["id"]
        return _logged(path.parent, path.name)
    architecture = load_architecture(path)
    search = parse_json(read_text(path), path).get(FOUND_BY) if path.is_file() else None
    return architecture, search and str(search)


def starting_points(given: str | Path, space: Space) -> list[Decisions]:
    if given == "none":
        return []
    if given == "shipped":
        return list(filter(None, map(space.decisions, shipped_architectures())))
    architectures = [find_pyramid(given)[0]]
    if (Path(given) / journal.NAME).is_file():
        ranking = read_search(Path(given)).ranking()
        architectures += [child.architecture for child, _ in ranking[:INHERITED]]
    if not (fitting := list(dict.fromkeys(filter(None, map(space.decisions, architectures))))):
        raise InputError(
            f"{given}: the space cannot build it; its levels, its number of cells or its "
            "convolutions differ"
        )
    return fitting[:INHERITED]


def _logged(folder: Path, run: str) -> tuple[Architecture, str | None]:
    from glyphnas.experiments.store import read_logged_architecture  # MLflow is slow to import

    document = read_logged_architecture(folder, run)
    return architecture_from_json(document, f"MLflow run {run}"), document.get(FOUND_BY)
