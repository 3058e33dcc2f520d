from glyphnas.experiments.settings.durations import format_duration
from glyphnas.experiments.train import TrainOutcome


def present(outcome: TrainOutcome) -> str:
    validation = outcome.validation
    return (
        f"Trained {outcome.steps} steps in {format_duration(outcome.seconds)}. "
        f"The model is in {outcome.model}.\n"
        f"On {validation['images']} validation pictures, at threshold {outcome.threshold:.3f}: "
        f"precision {validation['precision']:.3f}, recall {validation['recall']:.3f}, "
        f"F {validation['f']:.3f}"
    )
