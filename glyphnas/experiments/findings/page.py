"""A report's page and tables, in which a user's text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from glyphnas.experiments.findings.folder import SUMMARY, VERSION
from glyphnas.files import replacing, stamp, write_json, write_text


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    table: Sequence[Sequence[object]] = ()  # its first row is the header
    pictures: Sequence[tuple[str, str]] = ()  # each file's name and caption


def begin_report(out: Path, kind: str, summary: Mapping[str, Any], stale: Sequence[str]) -> None:
    """Marks the folder as a report's, and removes the files that an earlier one may have left."""
    write_json(out / SUMMARY, {**summary, "labels": summary.get("format"), **stamp(kind, VERSION)})
    for pattern in stale:
        for path in out.glob(pattern):
            path.unlink()


def write_page(out: Path, title: str, sections: Sequence[Section]) -> None:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    page = pages.get_template("page.html").render(title=title, sections=sections)
    write_text(out / "report.html", page)


def write_figure(path: Path, figure: Figure) -> None:
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=110)


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """With a byte-order mark, without which Excel misreads any name that is not ASCII."""
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    write_text(path, "\ufeff" + text.getvalue())


def _inert(cell: object) -> object:
    """A spreadsheet would run a text that starts like a formula."""
    formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula else cell
