"""The report of `evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from glyphnas.data.pictures import write_picture
from glyphnas.evaluation.curve import Curve
from glyphnas.evaluation.mistakes import LEGEND, draw_mistakes
from glyphnas.evaluation.scores import Score
from glyphnas.experiments.findings.page import (
    Section,
    begin_report,
    write_csv,
    write_figure,
    write_page,
)

if TYPE_CHECKING:
    from glyphnas.experiments.evaluate import EvaluateOutcome


def write_scoring_report(out: Path, outcome: EvaluateOutcome, title: str) -> None:
    stale = ["curve.csv", "curve.png", "worst_[0-9]*.jpg"]
    begin_report(out, "evaluation", outcome.to_json(), stale)
    rows: list[tuple[object, ...]] = [("picture", "truths", "detections", "missed", "false")]
    for picture in outcome.pictures:
        verdict = picture.verdict
        counts = verdict.score.truths, verdict.score.detections
        rows.append((picture.truth.name, *counts, len(verdict.missed), len(verdict.false)))
    write_csv(out / "pictures.csv", rows)
    sections = [_summary(outcome), _curve(out, outcome.curve, outcome.score), _worst(out, outcome)]
    write_page(out, title, sections)


def _summary(outcome: EvaluateOutcome) -> Section:
    score = outcome.score
    interval = "{:.4f} to {:.4f}".format(*outcome.f_interval)
    return Section(
        "Score",
        f"Protocol {outcome.protocol}, on {len(outcome.pictures):,} pictures ({outcome.split}).",
        [
            ("precision", "recall", "F", "95% interval on F", "detections", "truths"),
            (
                *(f"{value:.4f}" for value in (score.precision, score.recall, score.f)),
                interval,
                score.detections,
                score.truths,
            ),
        ],
    )


def _curve(out: Path, curve: Curve | None, score: Score) -> Section:
    heading = "Precision and recall"
    if curve is None:
        return Section(heading, "The detections have no scores, so there is no curve.")
    points = zip(
        curve.scores.tolist(), curve.precision.tolist(), curve.recall.tolist(), strict=True
    )
    write_csv(out / "curve.csv", [("threshold", "precision", "recall"), *points])
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot(curve.recall, curve.precision, label="all thresholds")
    axes.plot(score.recall, score.precision, "o", label=f"as scored: F {score.f:.4f}")
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    write_figure(out / "curve.png", figure)
    return Section(heading, pictures=[("curve.png", f"AP {curve.average_precision:.4f}")])


def _worst(out: Path, outcome: EvaluateOutcome) -> Section:
    pictures = []
    for rank, picture in enumerate(outcome.worst, start=1):
        name, verdict = f"worst_{rank:02}.jpg", picture.verdict
        write_picture(out / name, draw_mistakes(picture.truth, picture.detections, verdict))
        caption = f"{picture.truth.name}: {len(verdict.missed)} missed, {len(verdict.false)} false"
        pictures.append((name, caption))
    return Section("Worst pictures", LEGEND if pictures else "None to show.", pictures=pictures)
