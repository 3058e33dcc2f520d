"""The report of `audit`."""

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from glyphnas.experiments.findings.page import (
    Section,
    begin_report,
    write_csv,
    write_figure,
    write_page,
)

if TYPE_CHECKING:
    from glyphnas.experiments.audit import AuditOutcome


def agreement_table(outcome: AuditOutcome) -> list[tuple[str, str, str, str]]:
    return [("reward", "Kendall's τ", "95% interval", "noise between seeds")] + [
        (name, f"{each.tau:.2f}", "{:.2f} to {:.2f}".format(*each.interval), f"{each.noise:.3f}")
        for name, each in outcome.agreements.items()
    ]


def write_audit_report(outcome: AuditOutcome, steps: int) -> None:
    out, ways = outcome.out, list(outcome.agreements)
    begin_report(out, "audit", outcome.to_json(), [])
    rows: list[tuple[object, ...]] = [("id", "source", *ways, "full training")]
    for each in sorted(outcome.audited, key=lambda each: -each.full[0]):
        scores = [*(each.rewards[way][0] for way in ways), each.full[0]]
        rows.append((each.id, each.source, *(round(score, 3) for score in scores)))
    write_csv(out / "architectures.csv", rows)
    write_figure(out / "scatter.png", _scatter(outcome))
    method = (
        f"{len(outcome.audited)} architectures, against their validation F after {steps} steps of "
        f"full training, which moves by {outcome.full_noise:.3f} between seeds. τ is 1 if both "
        f"rank them alike and 0 if they are unrelated. "
        f"The reward at {outcome.picking} picks finalists."
    )
    pictures = [("scatter.png", "Each dot is an architecture.")]
    sections = [
        Section("What to change", outcome.advice),
        Section("Agreement", method, agreement_table(outcome), pictures),
        Section("Architectures", "F on the first seed.", rows),
    ]
    write_page(out, "Is the reward true?", sections)


def _scatter(outcome: AuditOutcome) -> Figure:
    figure = Figure(figsize=(3 * len(outcome.agreements), 3.4), layout="constrained")
    panels = figure.subplots(1, len(outcome.agreements), sharey=True)
    for axes, (way, agreement) in zip(panels, outcome.agreements.items(), strict=True):
        for source in dict.fromkeys(each.source for each in outcome.audited):
            points = [(e.rewards[way][0], e.full[0]) for e in outcome.audited if e.source == source]
            axes.plot(*zip(*points, strict=True), "o", label=source)
        axes.set(xlabel=f"reward: {way}", title=f"τ = {agreement.tau:.2f}")
    panels[0].set(ylabel="F in full training")
    panels[0].legend()
    return figure
