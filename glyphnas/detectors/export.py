"""A network as an ONNX graph."""

import io
import warnings
from copy import deepcopy

import onnx
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from glyphnas.data.augmentation import FILL
from glyphnas.detectors.family import Network
from glyphnas.detectors.freezing import HalvingMaxPool
from glyphnas.inference.onnx_file import INPUT

OPSET = 17


class _Exportable(nn.Module):
    """(1, H, W, 3) RGB bytes of any size, padded as `prepare` pads them, to the raw maps."""

    def __init__(self, network: Network, multiple: int) -> None:
        super().__init__()
        self.network, self.multiple = deepcopy(network).cpu(), multiple
        for name, layer in list(self.network.named_modules()):
            if isinstance(layer, HalvingMaxPool):
                self.network.set_submodule(name, nn.MaxPool2d(3, 2, 1))

    def forward(self, picture: Tensor) -> list[Tensor]:
        step = self.multiple
        bottom, right = ((step - side % step) % step for side in picture.shape[1:3])
        return list(self.network(F.pad(picture, (0, 0, 0, right, 0, bottom), value=FILL[0])))


def to_onnx(network: Network, multiple: int) -> onnx.ModelProto:
    """For a network that is ready to answer, with its batch norms folded."""
    exportable = _Exportable(network, multiple).to(memory_format=torch.contiguous_format)
    example = torch.zeros(1, 2 * multiple, 3 * multiple, 3, dtype=torch.uint8)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        outputs = [f"maps{number}" for number, _ in enumerate(exportable.eval()(example))]
        axes = {name: {1: f"{name}_rows", 2: f"{name}_columns"} for name in [INPUT, *outputs]}
        torch.onnx.export(  # by tracing, which takes a fortieth of torch.export's time
            exportable,
            (example,),
            content := io.BytesIO(),  # type: ignore[arg-type]
            input_names=[INPUT],
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(content.getvalue())
