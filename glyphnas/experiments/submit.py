"""`glyphnas submit`."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from glyphnas.cluster.courier import INPUTS, OUT
from glyphnas.cluster.submission import submitter
from glyphnas.data.identity import digest
from glyphnas.errors import InputError
from glyphnas.experiments.folders import check_folder, locked
from glyphnas.experiments.outcome import Outcome
from glyphnas.experiments.settings.submit import SubmitSettings
from glyphnas.files import read_document, stamp, write_json
from glyphnas.progress import Progress

TICKET = "submitted.json"
VERSION = 1


@dataclass(frozen=True)
class SubmitOutcome(Outcome):
    job: str
    out: Path


def run(settings: SubmitSettings, progress: Progress) -> SubmitOutcome:
    out, command, inputs = _for_the_cluster(settings.command)
    check_folder(out, TICKET, "submitted job")
    known = (out / TICKET).exists()
    key = read_document(out / TICKET, "ticket", VERSION)["key"] if known else uuid.uuid4().hex
    files = [file for path in inputs.values() for file in [path, *sorted(path.rglob("*"))]]
    name = digest([key, command, [(str(f), f.stat().st_mtime) for f in files if f.is_file()]])
    with submitter(settings.address, digest(key)) as cluster, locked(out):
        write_json(out / TICKET, stamp("ticket", VERSION) | {"key": key})
        if not (job := cluster.find(name)):
            progress.note(f"Sending {', '.join(map(str, inputs.values())) or 'the command'}.")
            job = cluster.start(name, command, inputs)
        progress.note(f"Following job {job}. It goes on without this process.")
        cluster.follow(job, progress)
        cluster.fetch(out)
    return SubmitOutcome(job, out)


def _for_the_cluster(given: Sequence[str]) -> tuple[Path, list[str], dict[str, Path]]:
    """The local --out, the command as the cluster runs it, and the files that it needs there."""
    words = [part for w in given for part in (w.split("=", 1) if w.startswith("--") else [w])]
    out, command = None, words[:1]
    inputs: dict[str, Path] = {}
    for before, word in pairwise(words):
        if before == "--out":
            out, word = Path(word), OUT
        elif not word.startswith("--") and Path(word).exists():
            path, word = Path(word), f"{INPUTS}/{len(inputs)}/{Path(word).resolve().name}"
            inputs[word] = path
        command.append(word)
    if not out:
        raise InputError(f"{given[0]} needs --out: the folder here that its results come back to")
    return out, command + ["--address", "auto"] * ("--address" not in command), inputs
