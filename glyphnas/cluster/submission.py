"""Running a command as a Ray Job, and bringing its results back."""

import base64
import io
import logging
import shlex
import shutil
import tarfile
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ray.exceptions import RayError
from ray.job_submission import JobStatus, JobSubmissionClient

from glyphnas.cluster import courier
from glyphnas.cluster.connection import last_line
from glyphnas.cluster.releases import release
from glyphnas.errors import GlyphnasError
from glyphnas.offline import environment
from glyphnas.progress import Progress

PIECE_BYTES = 64 * 2**20
POLL_SECONDS = 0.5


class Submitter:
    """`key` names the command's folder on the cluster's head."""

    def __init__(self, client: JobSubmissionClient, key: str) -> None:
        self._client, self._key = client, key

    def find(self, name: str) -> str | None:
        """A job of that name which runs or has succeeded."""
        for job in self._client.list_jobs():
            named = (job.metadata or {}).get("glyphnas") == name
            if named and job.status not in (JobStatus.FAILED, JobStatus.STOPPED):
                return str(job.submission_id)
        return None

    def start(self, name: str, command: Sequence[str], inputs: Mapping[str, Path]) -> str:
        """`inputs` get the given names beside the command."""
        with tempfile.TemporaryFile() as packed, tempfile.TemporaryDirectory() as folder:
            with tarfile.open(fileobj=packed, mode="w", dereference=True) as archive:
                for place, path in inputs.items():
                    archive.add(path, place)
            packed.seek(0)
            for number in count():
                if not inputs or not (piece := packed.read(PIECE_BYTES)):
                    break
                Path(folder, courier.PIECE).write_bytes(piece)
                job = self._submit("receive", str(number), runtime_env={"working_dir": folder})
                self._log_of(job)
        return self._submit("run", *command, metadata={"glyphnas": name})

    def follow(self, job: str, progress: Progress) -> None:
        """Pass its log on, until it has succeeded."""
        shown = 0
        while True:
            status = self._client.get_job_status(job)
            lines = self._client.get_job_logs(job).split("\n")[:-1]
            for line in lines[shown:]:
                progress.note(line)
            shown = len(lines)
            if status.is_terminal():
                self._log_of(job)
                return
            time.sleep(4 * POLL_SECONDS)

    def fetch(self, out: Path) -> None:
        line = self._log_of(self._submit("send")).partition(courier.MARK)[2].partition("\n")[0]
        content = io.BytesIO(base64.b64decode(line))
        with tarfile.open(fileobj=content) as results, tempfile.TemporaryDirectory() as scratch:
            results.extractall(scratch, filter="data")
            shutil.copytree(Path(scratch, courier.OUT), out, dirs_exist_ok=True)

    def _submit(self, verb: str, *arguments: str, **options: object) -> str:
        words = ["python", "-m", courier.__name__, verb, self._key, release(), *arguments]
        return str(self._client.submit_job(entrypoint=shlex.join(words), **options))

    def _log_of(self, job: str) -> str:
        while not (status := self._client.get_job_status(job)).is_terminal():
            time.sleep(POLL_SECONDS)
        log = str(self._client.get_job_logs(job))
        if status != JobStatus.SUCCEEDED:
            cause = last_line(log) or self._client.get_job_info(job).message
            raise GlyphnasError(f"job {job} {status.value.lower()}: {cause}")
        return log


@contextmanager
def submitter(address: str, key: str) -> Iterator[Submitter]:
    logging.getLogger("ray.dashboard").setLevel(logging.ERROR)
    try:
        # Ray's client lets these variables overrule the address that it is given.
        with environment({"RAY_ADDRESS": address, "RAY_API_SERVER_ADDRESS": address}):
            client = JobSubmissionClient(address)
        yield Submitter(client, key)
    except (OSError, RuntimeError, ValueError, RayError) as error:
        raise GlyphnasError(f"Ray Jobs at {address}: {' '.join(str(error).split())}") from None
