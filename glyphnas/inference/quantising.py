"""An ONNX detector with 8-bit weights and activations."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from glyphnas.data.pictures import Pixels
from glyphnas.inference.onnx_file import INPUT, load_onnx
from glyphnas.inference.preparation import prepare


class _Pictures(CalibrationDataReader):
    def __init__(self, pictures: Iterable[Pixels]) -> None:
        self._pictures = iter(pictures)

    def get_next(self) -> Any:
        return next(({INPUT: pixels[None]} for pixels in self._pictures), None)


def quantise(source: Path, destination: Path, pictures: Iterable[Pixels]) -> None:
    """The backbone alone: it takes most of the time, and the head's angles need their precision.

    Weights get seven bits, since CPUs without VNNI overflow on eight.
    """
    detector, _ = load_onnx(source)
    prepared = (
        prepare(pixels, detector.sizing.factor(*pixels.shape[1::-1]), detector.multiple).pixels
        for pixels in pictures
    )
    backbone = [node.name for node in onnx.load(source).graph.node if "/stages/" in node.name]
    logging.disable(logging.WARNING)
    try:
        quantize_static(
            source,
            destination,
            _Pictures(prepared),
            nodes_to_quantize=backbone,
            per_channel=True,
            reduce_range=True,
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
        )
    finally:
        logging.disable(logging.NOTSET)
