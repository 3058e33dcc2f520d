"""Tensors on disk: safetensors, with a format version and JSON details in the header."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from glyphnas.errors import InputError
from glyphnas.files import check_stamp, stamp, write_bytes

VERSION = 1


def save_tensors(path: Path, kind: str, tensors: Mapping[str, Tensor], **details: Any) -> None:
    header = {"glyphnas": json.dumps(stamp(kind, VERSION) | details)}
    write_bytes(path, save({name: x.cpu().contiguous() for name, x in tensors.items()}, header))


def load_tensors(path: Path, kind: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and the details. The file is mapped, so processes share its pages."""
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get("glyphnas", "null"))
            details = check_stamp(header, kind, VERSION, path)
            return {name: file.get_tensor(name) for name in file.offset_keys()}, details
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: cannot be read: {error}") from None
