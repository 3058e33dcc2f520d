from glyphnas.experiments.submit import SubmitOutcome


def present(outcome: SubmitOutcome) -> str:
    return f"Job {outcome.job} has ended well. Its results are in {outcome.out}."
