"""Starting an embedded Ray or joining a cluster, and fitting workers to it."""

import logging
import math
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

from glyphnas.errors import GlyphnasError, InputError
from glyphnas.offline import environment, incurious_home, private_ray

WORKER_BYTES = 2**30
OBJECT_STORE_BYTES = 100 * 2**20  # only jobs and results pass through it


@dataclass(frozen=True)
class Placement:
    """The number of workers, and each one's share of the cluster."""

    workers: int
    cpus: float
    gpus: float

    @property
    def device(self) -> str:
        return "cuda" if self.gpus else "cpu"


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """A Ray that the calling program has started already is used, and left running."""
    if ray.is_initialized():
        yield
        return
    options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    home: dict[str, str] = {}
    with ExitStack() as stack:
        if address:
            _check_reachable(address)
            options["address"] = address
        else:
            # Not TMPDIR, which can be too long for the names of Ray's sockets.
            scratch = tempfile.TemporaryDirectory("", "ray-", "/tmp", ignore_cleanup_errors=True)
            folder = stack.enter_context(scratch)
            options |= {
                "address": "local",
                "include_dashboard": False,
                "object_store_memory": OBJECT_STORE_BYTES,
                "runtime_env": {"env_vars": {"HOME": str(Path.home())}},
                "_temp_dir": folder,
            }
            home = incurious_home(Path(folder))
            stack.enter_context(private_ray())
        stack.callback(ray.shutdown)
        try:
            with environment(home):
                _init_keeping_signals(options)
        except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
            raise GlyphnasError(f"Ray at {address or 'this machine'}: {error}") from None
        yield


def place_workers(workers: int | None, device: str) -> Placement:
    """By default a worker for each GPU or, without GPUs, for each core that memory allows."""
    resources = ray.cluster_resources()
    cpus, gpus = resources.get("CPU", 0), 0 if device == "cpu" else resources.get("GPU", 0)
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(
            f"device {device}: expected auto, cpu or cuda; CUDA_VISIBLE_DEVICES chooses the GPUs"
        )
    if not cpus or (device == "cuda" and not gpus):
        raise InputError(f"device {device}: the Ray cluster has {cpus:g} CPUs and {gpus:g} GPUs")
    workers = workers or max(1, int(gpus or min(cpus, resources["memory"] / WORKER_BYTES)))
    return Placement(workers, _share(cpus, workers), _share(gpus, workers))


def _init_keeping_signals(options: dict[str, Any]) -> None:
    """Ray would answer SIGTERM with a stack dump and an exit that skips our cleaning up."""
    handler = signal.getsignal(signal.SIGTERM)
    ray.init(**options)
    if handler is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)


def _share(devices: float, workers: int) -> float:
    """A whole device, or the fraction at which all workers fit. Ray counts in ten-thousandths."""
    return (10_000 // math.ceil(workers / devices)) / 10_000 if devices else 0


def _check_reachable(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"address {address}: no Ray cluster answers there: {error}") from None
