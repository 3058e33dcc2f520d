from glyphnas.cli.show import present_standings
from glyphnas.experiments.standings import Standings


def present(outcome: Standings) -> str:
    files = f"Wrote {outcome.folder / 'best.json'} and {outcome.folder / 'report.html'}."
    return f"{present_standings(outcome)}\n{files}"
