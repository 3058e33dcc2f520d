"""Where a command may write without harming what is there."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from glyphnas.errors import InputError
from glyphnas.files import read_document
from glyphnas.inference.model_folder import CARD

SUMMARY, VERSION = "summary.json", 1


def check_outside(out: Path, inputs: Sequence[Path]) -> None:
    for given in inputs:
        # A model's folder is read by name, so a report inside it disturbs nothing.
        if out.resolve().is_relative_to(given.resolve()) and not (given / CARD).exists():
            raise InputError(
                f"{out}: lies within {given}, and would be read as part of it from then on; "
                "give --out a folder elsewhere"
            )


def check_report_folder(out: Path, kind: str, inputs: Sequence[Path]) -> None:
    """A report goes into a new or empty folder, or in place of an earlier one of its kind."""
    check_outside(out, inputs)
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    with suppress(InputError):
        read_document(out / SUMMARY, kind, VERSION)
        return
    raise InputError(f"{out}: already holds something else; give --out a new folder")
