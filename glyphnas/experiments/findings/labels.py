"""The report of `data check`."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from glyphnas.data.overview import sheet
from glyphnas.data.pictures import write_picture
from glyphnas.data.records import Sample
from glyphnas.experiments.findings.page import (
    Section,
    begin_report,
    write_csv,
    write_figure,
    write_page,
)

if TYPE_CHECKING:
    from glyphnas.experiments.check import CheckOutcome

_FAULTS_ON_THE_PAGE = 200
_BINS = 40
_AXES = {
    "width": "width, pixels",
    "height": "height, pixels",
    "area": "area, square pixels",
    "aspect_ratio": "width / height",
    "angle": "angle, degrees clockwise",
}


def write_check_report(
    out: Path,
    outcome: CheckOutcome,
    title: str,
    shapes: Mapping[str, NDArray[np.float64]],
    readable: Sequence[Sample],
) -> None:
    begin_report(out, "check", outcome.to_json(), ["shapes.png", "sheet.jpg"])
    counts = [(name, *astuple(counts)) for name, counts in outcome.splits.items()]
    sections = [
        Section(
            f"Counts ({outcome.format})", table=[("split", "pictures", "boxes", "ignored"), *counts]
        )
    ]
    if outcome.shapes:
        write_figure(out / "shapes.png", _histograms(shapes))
        sections.append(Section("Shapes", pictures=[("shapes.png", "Words that are not ignored.")]))
    if readable:
        write_picture(out / "sheet.jpg", sheet(readable))
        sections.append(Section("Pictures", pictures=[("sheet.jpg", "Grey boxes are ignored.")]))
    faults = [("fault", "stops other commands", "where")]
    faults += [(f.kind, "yes" if f.fatal else "no", f.message) for f in outcome.faults]
    write_csv(out / "faults.csv", faults)
    shown = faults[: _FAULTS_ON_THE_PAGE + 1] if outcome.faults else []
    sections.append(Section("Faults", f"{len(outcome.faults):,}, all in faults.csv.", shown))
    write_page(out, title, sections)


def _histograms(shapes: Mapping[str, NDArray[np.float64]]) -> Figure:
    """Sizes span orders of magnitude, so their axes are logarithmic."""
    figure = Figure(figsize=(12, 6.5))
    figure.subplots_adjust(left=0.06, right=0.98, bottom=0.08, top=0.97, wspace=0.25, hspace=0.25)
    for position, (name, values) in enumerate(shapes.items(), start=1):
        axes = figure.add_subplot(2, 3, position, xlabel=_AXES[name], ylabel="words")
        if name == "angle":
            edges = np.linspace(-46, 46, 47)
        else:
            edges = np.geomspace(values.min() / 1.1, values.max() * 1.1, _BINS + 1)
            axes.set_xscale("log", base=10 if name == "area" else 2)
            axes.xaxis.set_major_formatter("{x:g}")
        axes.stairs(np.histogram(values, edges)[0], edges, fill=True)
    return figure
