"""What a person reads after `data check`."""

from itertools import islice

from glyphnas.experiments.check import CheckOutcome

_EXAMPLES = 5
_CLASSES = 8


def present(outcome: CheckOutcome) -> str:
    lines = [f"{outcome.format:<14}{'pictures':>10}{'boxes':>10}{'ignored':>10}"]
    for name, counts in {**outcome.splits, "all": outcome.counts}.items():
        lines.append(f"{name:<14}{counts.images:>10,}{counts.boxes:>10,}{counts.ignored:>10,}")
    if outcome.set_aside:
        lines.append(f"Training pictures set aside for validation: {outcome.set_aside:,}")
    if len(outcome.classes) > 1:
        named = [f"{name!r} {count:,}" for name, count in islice(outcome.classes.items(), _CLASSES)]
        more = ["..."] * (len(outcome.classes) > _CLASSES)
        lines.append(f"Classes, of which --classes can choose: {', '.join(named + more)}")
    if outcome.shapes:
        lines += ["", f"{'words':<14}{'5%':>10}{'median':>10}{'95%':>10}"]
        for name, values in outcome.shapes.items():
            lines.append(f"{name.replace('_', ' '):<14}" + "".join(f"{v:>10,.1f}" for v in values))
    lines += ["", *(_faults(outcome) or ["No faults."])]
    lines.append(
        f"Report: {outcome.report}"
        if outcome.report
        else "With --out DIR: plots, pictures with their boxes, and every fault."
    )
    return "\n".join(lines)


def _faults(outcome: CheckOutcome) -> list[str]:
    lines = []
    for kind, count in outcome.fault_counts.items():
        examples = list(islice((f for f in outcome.faults if f.kind == kind), _EXAMPLES))
        lines.append(f"{kind}: {count:,}" + " (must be mended)" * examples[0].fatal)
        lines += [f"  {fault.message}" for fault in examples]
        if count > _EXAMPLES:
            lines.append(f"  and {count - _EXAMPLES:,} more")
    return lines
