"""`glyphnas ui`."""

import socket
import subprocess
import sys
import tempfile
import time
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from glyphnas.errors import GlyphnasError, InputError
from glyphnas.experiments.folders import BusyError, locked
from glyphnas.experiments.mirror import Mirror
from glyphnas.experiments.outcome import Outcome
from glyphnas.experiments.settings.ui import UiSettings
from glyphnas.experiments.show import read_search
from glyphnas.experiments.store import open_store, runs_page, tracking_uri
from glyphnas.inference.model_folder import CARD
from glyphnas.progress import Progress

HOST = "127.0.0.1"


@dataclass(frozen=True)
class UiOutcome(Outcome):
    url: str


def run(settings: UiSettings, progress: Progress) -> UiOutcome:
    folder, port = settings.folder, settings.port
    uri, page = tracking_uri(folder), _first_page(folder)
    if uri.startswith("http"):
        return _opened(uri.rstrip("/") + page, settings)
    if not 0 < port < 2**16 or _listens(port):
        raise InputError(f"port {port}: in use or out of range; choose another --port")
    options = ["--backend-store-uri", uri, "--host", HOST, "--port", str(port), "--workers", "1"]
    with tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, "-m", "mlflow", "server", "--no-serve-artifacts", *options]
        server = psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT, cwd=folder)
        outcome = UiOutcome(f"http://{HOST}:{port}{page}")
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.2)
            if server.poll() is None:
                progress.note(f"MLflow is at {_opened(outcome.url, settings).url} until Ctrl-C.")
                server.wait()
            log.seek(0)
            raise GlyphnasError(f"MLflow's server stopped: {log.read()[-1000:]}")
        except KeyboardInterrupt:
            return outcome
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in [*server.children(recursive=True), server]:
                    process.terminate()


def _first_page(folder: Path) -> str:
    if not (folder / CARD).exists():
        history = read_search(folder)
        with suppress(BusyError), locked(folder):  # a running search keeps MLflow up to date itself
            mirror = Mirror(history, folder)
            mirror.close("FINISHED" if history.stopped else "KILLED")
            return mirror.save_view()
    return runs_page(open_store(folder)[1])


def _opened(url: str, settings: UiSettings) -> UiOutcome:
    if settings.browser:
        webbrowser.open(url)
    return UiOutcome(url)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
