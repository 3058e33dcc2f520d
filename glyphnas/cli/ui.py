from glyphnas.experiments.ui import UiOutcome


def present(outcome: UiOutcome) -> str:
    return outcome.url
