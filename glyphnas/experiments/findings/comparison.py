"""The tables of `compare`: a page, Markdown, CSV and LaTeX."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from glyphnas.experiments.findings.page import Section, begin_report, write_csv, write_page
from glyphnas.experiments.settings.durations import format_duration
from glyphnas.files import write_text

if TYPE_CHECKING:
    from glyphnas.experiments.compare import CompareOutcome

Table = Sequence[Sequence[str]]
LATEX = {"\\": r"\textbackslash{}", "~": r"\~{}", "^": r"\^{}", "<": "$<$", ">": "$>$", "|": "$|$"}


def table(outcome: CompareOutcome) -> Table:
    rows = [
        [
            *("model", "recall", "precision", "F", "95% interval", "AP", "parameters (M)"),
            *("GFLOPs", "training", "steps", "ms an image", "its paper's F"),
        ]
    ]
    for name, figures in outcome.models.items():
        rows.append(
            [
                name,
                *(f"{figures[key]:.3f}" for key in ("recall", "precision", "f")),
                "{:.3f} to {:.3f}".format(*figures["f_interval"]),
                f"{figures['ap']:.3f}",
                f"{figures['parameters'] / 1e6:.2f}",
                f"{figures['flops'] / 1e9:.1f}",
                format_duration(figures["training_seconds"]),
                str(figures["steps"]),
                f"{figures['milliseconds']:.0f}",
                str(outcome.study.papers.get(name, "")),
            ]
        )
    return rows


def findings(outcome: CompareOutcome) -> list[str]:
    designs = outcome.study.designs
    return [
        f"{better} and {worse} are the same model."
        if designs[better] == designs[worse]
        else f"{better} is {'ahead of' if lead.difference > 0 else 'behind'} {worse} by {lead}."
        for (better, worse), lead in outcome.leads.items()
    ]


def method(outcome: CompareOutcome) -> str:
    scored = {
        "test": "Scored on the test split, at thresholds chosen on validation pictures.",
        "validation": "With no test split, the pictures that chose the thresholds are scored.",
    }
    return (
        f"{scored[outcome.split]} Noise is that of the choice of pictures, for one seed each. "
        "GFLOPs are for a 1280×720 picture. The papers' figures are for ICDAR 2015, on GPUs."
    )


def write_comparison(outcome: CompareOutcome) -> None:
    out, rows, said = outcome.out, table(outcome), findings(outcome)
    begin_report(out, "comparison", outcome.to_json(), [])
    write_csv(out / "comparison.csv", rows)
    notes = "".join(f"- {_markdown(sentence)}\n" for sentence in said)
    write_text(out / "comparison.md", f"{_markdown_table(rows)}\n{notes}\n{method(outcome)}\n")
    write_text(out / "comparison.tex", _latex_table(rows))
    sections = [Section("Findings", " ".join(said)), Section("Models", method(outcome), rows)]
    write_page(out, outcome.study.title, sections[not said :])


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", " ".join(text.split()))


def _markdown_table(rows: Table) -> str:
    lines = [[_markdown(cell) for cell in row] for row in rows]
    lines.insert(1, ["---"] * len(rows[0]))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _latex_table(rows: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\~^<>|&%$#_{}]", lambda found: LATEX.get(found[0], "\\" + found[0]), text)

    header, *body = ("{}" + " & ".join(map(escaped, row)) + r" \\" for row in rows)
    opening = r"\begin{tabular}{l" + "r" * (len(rows[0]) - 1) + "}"
    return "\n".join([opening, header, r"\hline", *body, r"\end{tabular}", ""])
