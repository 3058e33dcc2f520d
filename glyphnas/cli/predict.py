from glyphnas.experiments.predict import PredictOutcome


def present(outcome: PredictOutcome) -> str:
    return (
        f"Found {outcome.boxes} boxes in {outcome.images} pictures in {outcome.seconds:.1f} s. "
        f"The results are in {outcome.out}."
    )
