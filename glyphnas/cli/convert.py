"""What a person reads after `data convert`."""

from glyphnas.experiments.convert import ConvertOutcome

_LOSSES = {
    "text": "lost their text, or part of it",
    "class": "lost their class",
    "score": "lost their score",
    "ignored": "changed between ignored and not",
    "shape": "changed shape, to a box around the old outline",
    "fraction": "were rounded to whole pixels",
    "picture": "are in pictures whose labels do not read back as they were; run data check",
}


def present(outcome: ConvertOutcome) -> str:
    counts = outcome.counts
    lines = [
        f"{counts.images:,} pictures and {counts.boxes:,} boxes, from {outcome.source_format} "
        f"to {outcome.format}, in {outcome.out}"
    ]
    lines += [f"{count:,} boxes {_LOSSES[kind]}." for kind, count in outcome.lost.items()]
    if outcome.format == "yolo-obb" and counts.ignored:
        lines.append(
            f"{counts.ignored:,} ignored regions became the class ###, which other trainers "
            "will learn like any class."
        )
    if outcome.left_out:
        lines.append(f"{outcome.left_out:,} points and lines are no regions, and were left out.")
    if outcome.unlabelled:
        lines.append(f"{outcome.unlabelled:,} pictures have no labels, and were left out.")
    return "\n".join(lines if len(lines) > 1 else [*lines, "Nothing was lost."])
