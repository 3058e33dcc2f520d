from glyphnas.cli.tables import columns
from glyphnas.experiments.audit import AuditOutcome
from glyphnas.experiments.findings.auditing import agreement_table


def present(outcome: AuditOutcome) -> str:
    return (
        f"{len(outcome.audited)} architectures; in full training, F moves by "
        f"{outcome.full_noise:.3f} between seeds.\n\n{columns(agreement_table(outcome))}\n\n"
        f"{outcome.advice}\nReport: {outcome.out / 'report.html'}"
    )
