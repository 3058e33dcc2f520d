from glyphnas.cli.tables import columns
from glyphnas.experiments.compare import CompareOutcome
from glyphnas.experiments.findings.comparison import findings, method, table


def present(outcome: CompareOutcome) -> str:
    files = f"Wrote report.html and comparison.md, .csv and .tex in {outcome.out}."
    return "\n".join([columns(table(outcome)), "", *findings(outcome), "", method(outcome), files])
