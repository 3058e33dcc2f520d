"""What a person reads after `evaluate`."""

from glyphnas.experiments.evaluate import EvaluateOutcome


def present(outcome: EvaluateOutcome) -> str:
    score = outcome.score
    low, high = outcome.f_interval
    threshold = "" if outcome.threshold is None else f", threshold {outcome.threshold:.3f}"
    lines = [
        f"{len(outcome.pictures):,} pictures ({outcome.split}), "
        f"{outcome.protocol} protocol{threshold}",
        f"{round(score.matched, 1):,} matched of {score.detections:,} detections "
        f"and {score.truths:,} truths",
        f"precision  {score.precision:.6f}",
        f"recall     {score.recall:.6f}",
        f"F          {score.f:.6f}  (95% interval {low:.3f} to {high:.3f})",
    ]
    if outcome.curve:
        lines.append(f"AP         {outcome.curve.average_precision:.6f}")
    if outcome.unanswered:
        lines.append(f"Pictures without results, scored as no detections: {outcome.unanswered:,}")
    if outcome.worst:
        worst = ", ".join(f"{p.truth.name} ({p.mistakes})" for p in outcome.worst[:5])
        lines.append(f"Most mistakes: {worst}")
    if outcome.report:
        lines.append(f"Report: {outcome.report}")
    if outcome.submission:
        lines.append(f"Submission: {outcome.submission}")
    return "\n".join(lines)
