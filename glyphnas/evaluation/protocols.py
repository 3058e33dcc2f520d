"""The scoring protocols by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from glyphnas.data.records import Word
from glyphnas.errors import InputError
from glyphnas.evaluation import deteval, icdar2015
from glyphnas.evaluation.curve import Curve
from glyphnas.evaluation.scores import Pictures, Verdict


@dataclass(frozen=True)
class Protocol:
    name: str
    judge: Callable[[Sequence[Word], Sequence[Word]], Verdict]
    curve: Callable[[Pictures, Pictures], Curve]
    submission_format: str


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("icdar2015", icdar2015.judge, icdar2015.curve, "icdar2015"),
        Protocol("deteval", deteval.judge, deteval.curve, "icdar2013"),
        # Scored as most papers do; its reader has already marked difficult boxes as ignored.
        Protocol("msra-td500", icdar2015.judge, icdar2015.curve, "icdar2015"),
    )
}

_CUSTOMARY = {"icdar2013": "deteval", "msra-td500": "msra-td500"}


def choose_protocol(name: str | None, truth_format: str) -> Protocol:
    """The named protocol, or else the one by which the format's benchmark is scored."""
    name = name or _CUSTOMARY.get(truth_format, "icdar2015")
    if name not in PROTOCOLS:
        raise InputError(f"there is no protocol {name!r}; choose one of {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name]
