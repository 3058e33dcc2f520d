"""The architecture files that a search leaves."""

from pathlib import Path
from typing import Any

from glyphnas.experiments.standings import Standings
from glyphnas.files import write_json
from glyphnas.nas.history import Child, History
from glyphnas.search_space.documents import FOUND_BY, architecture_to_json

BEST = "best.json"
OTHERS = "architectures"


def exported(history: History, child: Child) -> dict[str, Any]:
    return architecture_to_json(child.architecture) | {FOUND_BY: history.began["id"]}


def write_best(history: History, folder: Path) -> None:
    if best := history.best():
        write_json(folder / BEST, exported(history, best[0]))


def write_winners(standings: Standings) -> None:
    """The winner, the finalists and the Pareto front."""
    history, folder = standings.history, standings.folder
    write_best(history, folder)
    for child, _ in standings.front + standings.finalists:
        write_json(folder / OTHERS / f"{child.id}.json", exported(history, child))
