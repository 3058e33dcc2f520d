"""`data check`: a set's counts and faults."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from glyphnas.data.dataset import open_dataset
from glyphnas.data.faults import Fault
from glyphnas.data.inspection import inspect
from glyphnas.data.overview import word_shapes
from glyphnas.data.records import Sample
from glyphnas.data.splits import set_aside
from glyphnas.experiments.findings.folder import check_report_folder
from glyphnas.experiments.settings.check import CheckSettings
from glyphnas.progress import Progress

PERCENTILES = (5, 50, 95)


@dataclass(frozen=True)
class Counts:
    """`boxes` includes the `ignored` ones."""

    images: int
    boxes: int
    ignored: int

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Counts:
        ignored = [word.ignored for sample in samples for word in sample.words]
        return cls(len(samples), len(ignored), sum(ignored))


@dataclass(frozen=True)
class CheckOutcome:
    format: str
    counts: Counts
    splits: Mapping[str, Counts]
    set_aside: int  # training pictures that validate, where the set has no such split
    unlabelled: tuple[str, ...]
    classes: Mapping[str, int]
    shapes: Mapping[str, Sequence[float]]  # at PERCENTILES
    faults: tuple[Fault, ...]
    report: Path | None

    @property
    def fault_counts(self) -> dict[str, int]:
        return dict(Counter(fault.kind for fault in self.faults))

    def to_json(self) -> dict[str, Any]:
        return {
            **asdict(self.counts),
            "format": self.format,
            "splits": {name: asdict(counts) for name, counts in self.splits.items()},
            "set_aside_for_validation": self.set_aside,
            "unlabelled": len(self.unlabelled),
            "classes": dict(self.classes),
            "shapes": {
                name: {f"p{at}": value for at, value in zip(PERCENTILES, values, strict=True)}
                for name, values in self.shapes.items()
            },
            "fault_counts": self.fault_counts,
            "faults": [asdict(fault) for fault in self.faults],
            "report": self.report and str(self.report),
        }


def run(settings: CheckSettings, progress: Progress) -> CheckOutcome:
    if settings.out:
        check_report_folder(settings.out, "check", [settings.data])
    dataset = open_dataset(
        settings.data, format=settings.format, classes=settings.classes, collect_faults=True
    )
    samples = dataset.samples
    found, readable = inspect(dataset, lambda done: progress.update("reading", done / len(samples)))
    found += [Fault("no labels", f"{name}: has no labels; left out") for name in dataset.unlabelled]
    training = set(dataset.splits.get("train") or dataset.splits.get("", ()))
    lent = (
        ()
        if "validation" in dataset.splits
        else set_aside([s for s in readable if s in training])[1]
    )
    shapes = word_shapes(samples)
    classes = Counter(w.category for s in samples for w in s.words if w.category and not w.ignored)
    outcome = CheckOutcome(
        format=dataset.format,
        counts=Counts.of(samples),
        splits={split or "train": Counts.of(part) for split, part in dataset.splits.items()},
        set_aside=len(lent),
        unlabelled=dataset.unlabelled,
        classes=dict(classes.most_common()),
        shapes={
            name: np.percentile(values, PERCENTILES).round(2).tolist()
            for name, values in shapes.items()
            if len(values)
        },
        faults=tuple(sorted([*dataset.faults, *found], key=lambda fault: not fault.fatal)),
        report=settings.out and settings.out / "report.html",
    )
    if settings.out:
        from glyphnas.experiments.findings.labels import write_check_report  # slow to import

        write_check_report(settings.out, outcome, str(settings.data), shapes, readable)
    return outcome
