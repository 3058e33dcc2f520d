"""The zip that the Robust Reading Competition's site takes."""

import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from glyphnas.data.formats import format_named
from glyphnas.data.records import Sample
from glyphnas.errors import InputError
from glyphnas.files import replacing

_MARK = b"written by glyphnas"


def check_submission_path(path: Path) -> None:
    """Only an earlier submission of ours may be replaced."""
    if not path.exists():
        return
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if archive.comment == _MARK:
            return
    raise InputError(f"{path}: already exists; give --submission another name")


def write_submission(path: Path, format: str, samples: Sequence[Sample]) -> None:
    """A `res_NAME.txt` for each sample, empty ones too."""
    files = format_named(format)().render(Path(), {"": samples}, results=True)
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as out:
        out.comment = _MARK
        for name, text in files:
            out.writestr(name.as_posix(), text.replace("\n", "\r\n"))
