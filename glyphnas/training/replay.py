"""CUDA graphs. Our networks are so small that launching a kernel takes longer than running it."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor

Tensors = Tensor | Sequence["Tensors"]
_RECORDING = threading.Lock()  # a process records one graph at a time


class Replayed[Out]:
    """Calls `work`, and records it once `patience` calls in a row had tensors of the same shapes.

    From then on, such calls replay the record, and each overwrites the answer of the last.
    `work` must launch the same kernels whatever the values are, and read none on the host.
    """

    def __init__(self, work: Callable[..., Out], patience: int) -> None:
        self._work, self._patience = work, patience
        self._shapes: list[torch.Size] = []
        self._calls = 0
        self._record: tuple[torch.cuda.CUDAGraph, list[Tensor], Out] | None = None

    def __call__(self, *given: Tensors) -> Out:
        tensors = _flat(given)
        if not tensors[0].is_cuda:
            return self._work(*given)
        if (shapes := [x.shape for x in tensors]) != self._shapes:
            self._shapes, self._calls, self._record = shapes, 0, None
        if self._record:
            graph, slots, answer = self._record
            for slot, x in zip(slots, tensors, strict=True):
                slot.copy_(x)
            graph.replay()
            return answer
        self._calls += 1
        if self._calls < self._patience:
            return self._work(*given)
        return self._recorded(_cloned(given), _side_stream(tensors[0].device))

    def _recorded(self, given: Sequence[Tensors], side: torch.cuda.Stream) -> Out:
        """Recording runs nothing. The run before it answers, and sets up what this thread needs."""
        graph = torch.cuda.CUDAGraph()
        with _RECORDING, torch.cuda.stream(side):
            torch.cuda.synchronize()
            answer = self._work(*given)
            with torch.cuda.graph(graph, stream=side, capture_error_mode="thread_local"):
                self._record = graph, _flat(given), self._work(*given)
        return answer


@cache
def _side_stream(device: torch.device) -> torch.cuda.Stream:
    """One for all records, since cuBLAS keeps a workspace for each stream that it has seen."""
    return torch.cuda.Stream(device)


def _flat(given: Tensors) -> list[Tensor]:
    return [given] if isinstance(given, Tensor) else [x for part in given for x in _flat(part)]


def _cloned(given: Tensors) -> Any:
    return given.clone() if isinstance(given, Tensor) else [_cloned(part) for part in given]
