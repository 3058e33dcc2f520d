from glyphnas.experiments.export import ExportOutcome


def present(outcome: ExportOutcome) -> str:
    trials = [
        f"{name}: validation F {trial['f']:.3f}, {trial['milliseconds']:.0f} ms a picture"
        for name, trial in outcome.trials.items()
    ]
    return "\n".join([*trials, f"Wrote {outcome.out}, in {outcome.precision}."])
