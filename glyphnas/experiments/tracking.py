"""Keeping MLflow up to date from a process of its own, so that it never holds a search up."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from glyphnas.progress import Progress

CLOSING_SECONDS = 60


@contextmanager
def tracking(folder: Path, progress: Progress) -> Iterator[None]:
    follower = subprocess.Popen(
        [sys.executable, "-P", "-m", "glyphnas.experiments.mirror", folder.absolute()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,  # Ctrl-C is for the search, which then lets it finish
    )
    assert follower.stdin and follower.stdout

    def warn_once(faults: Iterator[str]) -> None:
        for number, fault in enumerate(faults):
            if not number:
                progress.note(f"MLflow is behind, and will catch up when it can: {fault.strip()}")

    threading.Thread(target=warn_once, args=[follower.stdout], daemon=True).start()
    status = "FAILED"
    try:
        yield
        status = "FINISHED"
    except KeyboardInterrupt:
        status = "KILLED"
        raise
    finally:
        with suppress(BrokenPipeError), follower.stdin:
            follower.stdin.write(status)
        with suppress(subprocess.TimeoutExpired):
            follower.wait(CLOSING_SECONDS)
        if follower.poll() != 0:
            follower.kill()
            follower.wait()
            progress.note(f"MLflow is behind; `glyphnas ui {folder}` brings it up to date.")
