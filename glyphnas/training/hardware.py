"""Where a network runs, and in which precision."""

import ctypes
import platform
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from glyphnas.errors import InputError
from glyphnas.inference.decoding import Maps
from glyphnas.training.winograd import Winograd, has_wide_kernels


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    winograd: bool = False

    @property
    def name(self) -> str:
        return f"{self.device.type} {'bf16' if self.dtype == torch.bfloat16 else 'fp32'}"

    @property
    def on_gpu(self) -> bool:
        return self.device.type == "cuda"

    def wait(self) -> None:
        """Until the device has done what it was given."""
        if self.on_gpu:
            torch.cuda.current_stream(self.device).synchronize()

    def place[Module: nn.Module](self, module: Module) -> Module:
        return module.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def autocast(self) -> torch.autocast:
        """Without its cache, whose tensors a CUDA graph would outlive."""
        enabled = self.dtype == torch.bfloat16
        return torch.autocast(self.device.type, torch.bfloat16, enabled, cache_enabled=False)

    def learning(self, network: nn.Module) -> Callable[[], AbstractContextManager[Any]]:
        """Makes the context for each of its forward passes that a backward one follows."""
        return Winograd if self.winograd and has_wide_kernels(network) else self.autocast

    def maps(self, network: Callable[[Any], Sequence[Tensor]], inputs: Any) -> list[Maps]:
        """The raw maps for each picture of a batch, from a network in evaluation mode."""
        with torch.inference_mode(), self.autocast():
            batches = [x.float().to("cpu", non_blocking=True) for x in network(inputs)]
        self.wait()
        return list(zip(*(x.numpy() for x in batches), strict=True))


def find_hardware(device: str = "auto") -> Hardware:
    """The named device, or a GPU if there is one; bf16 only where it is not emulated."""
    _keep_freed_memory()
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, index = device.partition(":")
    if device == "cpu":
        features = torch.cpu.get_capabilities()
        bf16 = features.get("avx512_bf16") or features.get("amx_bf16")
    elif kind == "cuda" and (device == kind or index.isdecimal()):
        if int(index or 0) >= (count := torch.cuda.device_count()):
            raise InputError(f"device {device}: torch finds {count} CUDA devices here")
        bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        raise InputError(f"device {device}: expected auto, cpu, cuda or cuda:N")
    dtype = torch.bfloat16 if bf16 else torch.float32
    return Hardware(torch.device(device), dtype, winograd=device == "cpu" and not bf16)


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and pays for its pages again next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 2**30)
        mallopt(mmap_threshold, 2**28)
