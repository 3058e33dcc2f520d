"""Starting an embedded Ray, or joining a cluster."""

import logging
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import ray
from ray._private import ray_constants
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from glyphnas.cluster.releases import check_release, release
from glyphnas.errors import GlyphnasError, InputError
from glyphnas.offline import environment, incurious_home, private_ray

OBJECT_STORE_BYTES = 200 * 2**20  # only jobs, results and pieces of files pass through it
PROBE_SECONDS = 60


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
            stack.enter_context(_on_loopback())
        stack.callback(ray.shutdown)
        try:
            with environment(home):
                _init_keeping_signals(options)
        except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
            raise GlyphnasError(f"Ray at {address or 'this machine'}: {error}") from None
        if address:
            _check_releases()
        try:
            yield
        except ray.exceptions.RayError as error:
            raise GlyphnasError(f"Ray failed: {last_line(error)}") from None


def on_node(node: str | None = None) -> dict[str, Any]:
    """The options that put an actor or a task on a node, by default the caller's, at no cost."""
    node = node or ray.get_runtime_context().get_node_id()
    return {"num_cpus": 0, "scheduling_strategy": NodeAffinitySchedulingStrategy(node, soft=False)}


def last_line(error: object) -> str:
    """Ray wraps a worker's error in its traceback."""
    return str(error).strip().rpartition("\n")[2]


@contextmanager
def _on_loopback() -> Iterator[None]:
    """Ray reads RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER once, on import, which may have been long ago."""
    listens_outside, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
    try:
        with environment(private_ray()):
            yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = listens_outside


def _init_keeping_signals(options: dict[str, Any]) -> None:
    """Ray would answer SIGTERM with a stack dump and an exit that skips our cleaning up."""
    handler = signal.getsignal(signal.SIGTERM)
    ray.init(**options)
    if handler is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)


def _check_reachable(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"address {address}: no Ray cluster answers there: {error}") from None


def _check_releases() -> None:
    """A node that is dying, or joins later, is checked by the workers that start on it."""

    def probe() -> str:  # travels by value, so it runs where the package is missing too
        try:
            from glyphnas.cluster.releases import release as installed
        except ImportError:
            return "none"
        return installed()

    nodes = [node for node in ray.nodes() if node["Alive"]]
    asked = [ray.remote(probe).options(**on_node(node["NodeID"])).remote() for node in nodes]
    ray.wait(asked, num_returns=len(asked), timeout=PROBE_SECONDS)
    for node, answer in zip(nodes, asked, strict=True):
        try:
            found = ray.get(answer, timeout=1)
        except ray.exceptions.RayError:
            continue
        check_release(release(), found, node["NodeManagerAddress"])
