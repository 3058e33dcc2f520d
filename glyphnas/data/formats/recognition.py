"""Which format a set is in, and which of its files are labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from glyphnas.data.faults import Faults
from glyphnas.data.formats import FORMATS, format_named
from glyphnas.data.formats.base import Format, own_names
from glyphnas.data.formats.labelfile import LabelFile
from glyphnas.data.sources import File
from glyphnas.errors import InputError

_DOCUMENTS = re.compile(r"readme|licen[cs]e|copying|classes$", re.IGNORECASE)
_NUMBERS = re.compile(r"\W*\d[\d.]*[\s,;]+-?\d")


@dataclass(frozen=True, eq=False)
class _Glance:
    """What a first look at a file shows. Its text is not kept: it may hold a whole picture."""

    file: File
    formats: frozenset[str] = frozenset()
    empty: bool = False
    numeric: bool = False
    error: InputError | None = None

    @property
    def group(self) -> tuple[str, str]:
        return self.file.folder, self.file.suffix


def recognise(
    path: Path,
    files: Sequence[File],
    format: str | None,
    *,
    has_picture: Callable[[str], bool],
    results: bool = False,
) -> tuple[type[Format], list[File]]:
    """The format, which the user may have named, and its label files.

    A faulty file must be reported, not passed over as some other file. So the files of a folder
    vote, and one that is named like a label or lies among labels is read whatever it holds.
    """
    suffixes = {suffix for kind in FORMATS.values() for suffix in kind.suffixes}
    candidates = [file for file in files if file.suffix in suffixes]
    other = "gt_" if results else "res_"  # truths and results may share a folder
    own = [f for f in candidates if not f.stem.lower().startswith(other) or has_picture(f.stem)]
    glances = [_glance(file) for file in own]
    if not any(glance.formats or _is_prefixed(glance.file) for glance in glances):
        glances = [_glance(file) for file in candidates]
    votes = _votes(glances)

    def names_a_picture(file: File) -> bool:
        return any(map(has_picture, own_names(file)))

    def named_like_a_label(file: File) -> bool:
        return _is_prefixed(file) or file.suffix == ".gt" or names_a_picture(file)

    kind = format_named(format) if format else _choose(path, glances, votes, named_like_a_label)

    def is_label(glance: _Glance) -> bool:
        if glance.file.suffix not in kind.suffixes:
            return False
        if kind.name in glance.formats:
            return True
        if glance.error and not _DOCUMENTS.match(glance.file.stem):
            return True
        if not kind.file_a_picture or any(not FORMATS[n].file_a_picture for n in glance.formats):
            return False
        winners = votes.get(glance.group, set())
        if winners and not winners & {kind.name, kind.narrows}:
            return not any(kind.name in names for names in votes.values()) and bool(format)
        return named_like_a_label(glance.file) or (
            bool(winners)
            and not _DOCUMENTS.match(glance.file.stem)
            and (glance.numeric or glance.empty)
        )

    labels = [glance.file for glance in glances if is_label(glance)]
    if not labels:
        raise InputError(f"{path}: found no {kind.name} labels in files ending {kind.suffixes[0]}")
    return kind, labels


def _is_prefixed(file: File) -> bool:
    return len(own_names(file)) > 1


def _glance(file: File) -> _Glance:
    label = LabelFile(file, Faults())
    try:
        formats = frozenset(
            name
            for name, kind in FORMATS.items()
            if file.suffix in kind.suffixes and kind.recognises(label)
        )
        if formats:
            return _Glance(file, formats, numeric=True)
        numeric = any(_NUMBERS.match(line) for line in label.first_lines)
        return _Glance(file, empty=not label.first_lines, numeric=numeric)
    except InputError as error:
        return _Glance(file, error=error)


def _votes(glances: Sequence[_Glance]) -> dict[tuple[str, str], set[str]]:
    """For each folder and suffix, the formats of a file a picture that most files look like."""
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for glance in glances:
        for name in glance.formats:
            if FORMATS[name].file_a_picture:
                tallies[glance.group][name] += 1
    votes = {}
    for group, tally in tallies.items():
        for name in list(tally):
            wider = FORMATS[name].narrows
            if wider and 2 * tally[name] > tally[wider]:
                tally[name] = tally.pop(wider, tally[name])
        votes[group] = {name for name in tally if tally[name] == max(tally.values())}
    return votes


def _choose(
    path: Path,
    glances: Sequence[_Glance],
    votes: dict[tuple[str, str], set[str]],
    named_like_a_label: Callable[[File], bool],
) -> type[Format]:
    examples: dict[str, str] = {}
    for glance in glances:
        for name in sorted(glance.formats):
            if not FORMATS[name].file_a_picture or name in votes[glance.group]:
                examples.setdefault(name, glance.file.name)
    if len(examples) > 1:
        found = " and ".join(f"{name} ({example})" for name, example in examples.items())
        raise InputError(f"{path}: more than one format fits: {found}; choose with --format")
    if examples:
        return FORMATS[next(iter(examples))]
    for glance in glances:
        if glance.error and not _DOCUMENTS.match(glance.file.stem):
            raise glance.error
    # All are empty or faulty. Read as the likeliest format, they are reported line by line.
    for glance in glances:
        if named_like_a_label(glance.file) or glance.numeric:
            by_suffix = {".gt": "msra-td500", ".json": "labelme"}
            return FORMATS[by_suffix.get(glance.file.suffix, "icdar2015")]
    raise InputError(
        f"{path}: found no labels; expected files such as gt_img_1.txt, in one of these formats: "
        + ", ".join(FORMATS)
    )
