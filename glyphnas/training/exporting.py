"""A model's folder to an ONNX file that is known to answer as the model does."""

from pathlib import Path

import numpy as np
import onnx
import torch

from glyphnas.detectors.export import to_onnx
from glyphnas.errors import GlyphnasError
from glyphnas.files import replacing
from glyphnas.inference.model_folder import model_digest
from glyphnas.inference.onnx_file import load_onnx, metadata
from glyphnas.training.hardware import Hardware
from glyphnas.training.model import load_parts

TOLERANCE = 0.02  # on logits and logarithms


def torch_is_faster(hardware: Hardware) -> bool:
    """ONNX Runtime has no bf16 on CPUs."""
    return not hardware.on_gpu and hardware.dtype == torch.bfloat16


def export_model(folder: Path, file: Path, exit: int | None = None) -> None:
    network, detector = load_parts(folder, Hardware(torch.device("cpu"), torch.float32), exit)
    try:
        graph = to_onnx(network, detector.multiple)
    except RuntimeError as error:
        raise GlyphnasError(f"{folder}: torch cannot export this network: {error}") from None
    onnx.helper.set_model_props(graph, metadata(detector, model_digest(folder)))
    # Tracing can freeze a size into the graph, so it is tried on another.
    shape = 3 * detector.multiple, 4 * detector.multiple, 3
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    with replacing(file) as temporary:
        temporary.write_bytes(graph.SerializeToString())
        try:
            pairs = zip(
                load_onnx(temporary)[0].network(pixels), detector.network(pixels), strict=True
            )
            agree = all(np.allclose(ours, theirs, TOLERANCE, TOLERANCE) for ours, theirs in pairs)
        except Exception:  # ONNX Runtime's errors share no other base
            agree = False
        if not agree:
            raise GlyphnasError(f"{folder}: its backbone does not export for every picture size")
