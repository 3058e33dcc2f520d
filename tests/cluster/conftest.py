"""Clusters made with `ray start`, on hosts that are network namespaces with no route out."""

import os
import secrets
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from glyphnas.offline import incurious_home

HEAD = "10.77.0.1"
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


class Host:
    """It has a network, a home and a cache of its own, and cannot see the `hidden` folder."""

    def __init__(self, folder, number, token, hidden):
        self.folder, self.address = folder / f"host{number}", f"10.77.0.{number}"
        self.folder.mkdir()
        others = f"mount -t tmpfs none {shlex.quote(str(hidden))} && " if hidden else ""
        script = f"ip link set lo up && {others}echo ready && exec sleep 3600"
        self.holder = psutil.Popen(["unshare", "-nm", "sh", "-c", script], stdout=subprocess.PIPE)
        assert self.holder.stdout.readline() == b"ready\n"
        hub = os.environ.get("HF_HOME") or Path.home() / ".cache" / "huggingface"
        self.environment = os.environ | incurious_home(self.folder)
        self.environment |= {"GLYPHNAS_CACHE": str(self.folder / "cache"), "HF_HOME": str(hub)}
        self.environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token, "PATH": PATH}
        self.environment["RAY_ADDRESS"] = f"{HEAD}:6379"  # or `auto` may pick another test's Ray

    def start(self, *command, **changes):
        inside = ["nsenter", f"--target={self.holder.pid}", "-n", "-m", f"--wd={self.folder}"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return psutil.Popen([*inside, *map(str, command)], env=self.environment | changes, **pipes)

    def run(self, *command, **changes):
        process = self.start(*command, **changes)
        printed, errors = process.communicate(timeout=900)
        assert process.returncode == 0, printed + errors
        return printed

    def start_ray(self, *options):
        own = ["--node-ip-address", self.address, "--object-store-memory", 200 * 2**20]
        role = ["--address", f"{HEAD}:6379"]
        if self.address == HEAD:
            role = ["--head", "--temp-dir", f"/tmp/ray-{self.folder.parent.name}"]
        self.run("sh", "-c", '"$@" > ray.log 2>&1', "-", "ray", "start", *role, *own, *options)

    def processes(self):
        def network(process):
            try:
                return os.readlink(f"/proc/{process.pid}/ns/net")  # noqa: PTH115
            except OSError:
                return None

        own = network(self.holder)
        return [process for process in psutil.process_iter() if own and network(process) == own]

    def kill(self):
        doomed = self.processes()
        subprocess.run(["kill", "-9", *(str(p.pid) for p in doomed)], capture_output=True)


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    """Makes the head on the first call, and a host that is wired to it on each later one."""
    tools = all(map(shutil.which, ("unshare", "nsenter", "ip")))
    if not tools or subprocess.run(["unshare", "-nm", "true"], capture_output=True).returncode:
        pytest.skip("needs ip, unshare, nsenter, and the right to make network namespaces")
    folder, token, made = tmp_path_factory.mktemp(secrets.token_hex(4)), secrets.token_hex(32), []

    def add():
        made.append(host := Host(folder, len(made) + 1, token, made and made[0].folder))
        device, head = f"wire{len(made)}", made[0]
        if host is head:
            head.run("ip", "link", "add", device, "type", "bridge")
        else:
            peer = ["peer", "name", device, "netns", host.holder.pid]
            head.run("ip", "link", "add", f"to{device}", "type", "veth", *peer)
            head.run("ip", "link", "set", f"to{device}", "master", "wire1", "up")
        host.run("ip", "address", "add", f"{host.address}/24", "dev", device)
        host.run("ip", "link", "set", device, "up")
        return host

    yield add
    for host in made:
        host.kill()
    shutil.rmtree(f"/tmp/ray-{folder.name}", ignore_errors=True)
