from glyphnas.experiments.synth import SynthOutcome


def present(outcome: SynthOutcome) -> str:
    return f"Drew {outcome.images} scenes with {outcome.boxes} words in {outcome.out}."
