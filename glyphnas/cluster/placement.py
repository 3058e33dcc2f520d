"""How many workers the nodes hold, and what each one gets."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import ray

from glyphnas.errors import InputError

WORKER_BYTES = 2**30
MOST_A_GPU = 8
Node = dict[str, float]


class Slot(NamedTuple):
    """One worker's share of a node."""

    cpus: float
    gpus: float


def living_nodes() -> list[Node]:
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


@dataclass(frozen=True)
class Demand:
    """By default, as many workers as fit: on a node's GPUs if it has any, and else on its cores.

    `gpu_share` is the least of a GPU that a worker needs. More `workers` than fit are refused,
    unless the cluster can `autoscale`, or is this machine alone, whose cores they can `crowd`.
    """

    workers: int | None = None
    device: str = "auto"
    gpu_share: float = 1 / MOST_A_GPU
    autoscale: bool = False
    crowd: bool = False

    def slots(self, nodes: Sequence[Node]) -> Counter[Slot]:
        """Those on GPUs first."""
        with_gpus = [node for node in nodes if node.get("GPU") and self.device != "cpu"]
        plain = [node for node in nodes if node not in with_gpus and self.device != "cuda"]
        gpus = sum(node["GPU"] for node in with_gpus)
        each = int(1 / self.gpu_share + 1e-6)
        if self.workers and gpus and not self.autoscale:  # Ray would fill one GPU before the next
            each = min(each, math.ceil(self.workers / gpus))
        room = Counter(
            {
                Slot(1, _fraction(each)): sum(
                    int(min(node.get("CPU", 0), each * node["GPU"])) for node in with_gpus
                ),
                Slot(1, 0): sum(_cpu_workers(node) for node in plain),
            }
        )
        if not self.workers:
            return +room
        on_gpus, on_cpus = room
        missing = max(0, self.workers - room.total())
        if missing and self.autoscale:
            room[on_gpus if gpus or self.device == "cuda" else on_cpus] += missing
        elif missing and self.crowd and not gpus and room[on_cpus]:
            cores = sum(node.get("CPU", 0) for node in plain)
            return Counter({Slot(_fraction(math.ceil(self.workers / cores)), 0): self.workers})
        room[on_gpus] = min(room[on_gpus], self.workers)
        room[on_cpus] = min(room[on_cpus], self.workers - room[on_gpus])
        return +room

    def check(self, nodes: Sequence[Node]) -> None:
        if self.device not in ("auto", "cpu", "cuda"):
            raise InputError(
                f"device {self.device}: expected auto, cpu or cuda; "
                "CUDA_VISIBLE_DEVICES chooses the GPUs"
            )
        if (room := self.slots(nodes).total()) < (self.workers or 1):
            cpus, gpus = (sum(node.get(kind, 0) for node in nodes) for kind in ("CPU", "GPU"))
            raise InputError(
                f"Ray has {cpus:g} CPUs and {gpus:g} GPUs, which hold {room} workers with device "
                f"{self.device}, not {self.workers or 1}; ask for fewer or for another device, "
                "or add --autoscale and --workers if the cluster grows on demand"
            )


def _cpu_workers(node: Node) -> int:
    return int(min(node.get("CPU", 0), max(1, node.get("memory", 0) / WORKER_BYTES)))


def _fraction(sharers: int) -> float:
    return (10_000 // sharers) / 10_000  # Ray counts in ten-thousandths
