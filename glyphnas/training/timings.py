"""What a detector costs: its layers and pyramids timed on the device at hand, and its FLOPs."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode

from glyphnas.detectors.backbone import Backbone
from glyphnas.detectors.east.family import East
from glyphnas.detectors.east.network import EastHead
from glyphnas.detectors.necks.pyramid import CellConvolution
from glyphnas.detectors.necks.stack import Stack
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.cost import HEIGHT, WIDTH, Cost
from glyphnas.search_space.latency import Timings
from glyphnas.search_space.space import Space
from glyphnas.training.blueprint import Blueprint
from glyphnas.training.hardware import Hardware

ROUNDS = 5


class Stopwatch:
    """Milliseconds for a 1280×720 picture: the best of several rounds, the rivals taking turns."""

    def __init__(self, backbone: Backbone, space: Space, hardware: Hardware) -> None:
        self._backbone, self._space, self._hardware = backbone, space, hardware
        self._threads = torch.get_num_threads()
        self._picture = _blank(space.frame.strides[-1]).to(hardware.device)

    def layers(self) -> Timings:
        frame, ready = self._space.frame, self._ready
        with torch.inference_mode(), self._hardware.autocast():
            features = self._backbone(self._picture)
            laterals = ready(Stack(frame, self._backbone.channels, [torch.nn.Identity()]))
            maps, head = next(laterals(features)), ready(EastHead(frame.width, "rbox"))
        backbone, around = self._race(
            [partial(self._backbone, self._picture), lambda: head(next(laterals(features)))]
        )
        convolutions = {
            kind.value: self._race(
                [partial(ready(CellConvolution(frame.width, kind)), x) for x in maps]
            )
            for kind in self._space.convolutions
        }
        merges = self._race([partial(torch.add, x, x) for x in maps])
        return Timings(backbone, around, convolutions, merges)

    def behind_backbone(self, architectures: Sequence[Architecture]) -> list[float]:
        with torch.inference_mode(), self._hardware.autocast():
            features = self._backbone(self._picture)
        detectors = (East(each).build(self._backbone.channels) for each in architectures)
        return self._race([partial(self._ready(detector), features) for detector in detectors])

    def _ready(self, module: torch.nn.Module) -> Any:
        return self._hardware.place(module.eval())

    def _race(self, calls: Sequence[Callable[[], object]]) -> list[float]:
        def timed(call: Callable[[], object]) -> float:
            began = time.perf_counter()
            call()
            self._hardware.wait()
            return 1000 * (time.perf_counter() - began)

        threads = torch.get_num_threads()
        torch.set_num_threads(self._threads)  # as at first, or its timings would not compare
        with torch.inference_mode(), self._hardware.autocast():
            rounds = [[timed(call) for call in calls] for _ in range(ROUNDS)]
        torch.set_num_threads(threads)
        return [round(min(times), 3) for times in zip(*rounds, strict=True)]


def network_cost(blueprint: Blueprint) -> Cost:
    """Of the whole network, backbone included."""
    network = blueprint.build(None).eval()
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network(_blank(blueprint.family.strides[-1]))
    return Cost(sum(weights.numel() for weights in network.parameters()), counter.get_total_flops())


def _blank(multiple: int) -> torch.Tensor:
    padded = [side + -side % multiple for side in (HEIGHT, WIDTH)]
    return torch.zeros(1, *padded, 3, dtype=torch.uint8)
