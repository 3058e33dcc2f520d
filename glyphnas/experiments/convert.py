"""`data convert`: a set, copied into another label format."""

import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from glyphnas.data.conversion import losses, write_dataset
from glyphnas.data.dataset import open_dataset, require_pictures
from glyphnas.data.faults import Faults
from glyphnas.data.formats import format_named
from glyphnas.errors import InputError
from glyphnas.experiments.check import Counts
from glyphnas.experiments.findings.folder import check_outside
from glyphnas.experiments.settings.convert import ConvertSettings
from glyphnas.progress import Progress


@dataclass(frozen=True)
class ConvertOutcome:
    source_format: str
    format: str
    out: Path
    counts: Counts
    lost: Mapping[str, int]  # boxes, by what they lost
    left_out: int  # shapes that are no regions, such as LabelMe's points
    unlabelled: int

    def to_json(self) -> dict[str, Any]:
        return {
            **asdict(self.counts),
            "from": self.source_format,
            "to": self.format,
            "out": str(self.out),
            "lost": dict(self.lost),
            "shapes_left_out": self.left_out,
            "unlabelled": self.unlabelled,
        }


def run(settings: ConvertSettings, progress: Progress) -> ConvertOutcome:
    target, out = format_named(settings.to), settings.out.resolve()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{settings.out}: already holds something; give --out a new folder")
    check_outside(settings.out, [settings.data])
    dataset = open_dataset(
        settings.data, format=settings.format, classes=settings.classes, need_pictures=False
    )
    samples = dataset.samples
    if target.in_shares or any(sample.picture for sample in samples):
        require_pictures(settings.data, samples, Faults())
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        # Built beside its place and then renamed, so that a set is never left half written.
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=out.parent) as scratch:
            copy = Path(scratch, out.name)
            write_dataset(
                dataset, target, copy, lambda n: progress.update("copying", n / len(samples))
            )
            written = open_dataset(
                copy, format=target.name, need_pictures=False, collect_faults=True
            )
            lost = losses(dataset, written)
            copy.replace(out)
    except OSError as error:
        raise InputError(f"{error.filename or settings.out}: {error.strerror}") from None
    return ConvertOutcome(
        source_format=dataset.format,
        format=target.name,
        out=settings.out,
        counts=Counts.of(samples),
        lost=lost,
        left_out=len(dataset.faults),
        unlabelled=len(dataset.unlabelled),
    )
