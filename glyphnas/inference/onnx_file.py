"""A detector as one ONNX file, run by ONNX Runtime. Its metadata holds all but the network."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from glyphnas.data.pictures import Pixels
from glyphnas.data.sizing import Sizing
from glyphnas.errors import InputError
from glyphnas.files import check_stamp, parse_json, stamp
from glyphnas.inference.decoding import Decoder, Maps
from glyphnas.inference.detector import Detector
from glyphnas.inference.east import EastDecoder
from glyphnas.inference.yolo import Anchors, YoloDecoder
from glyphnas.offline import silence_libraries

KIND, VERSION = "detector", 1
KEY, INPUT = "glyphnas", "picture"


def metadata(detector: Detector, source: str) -> dict[str, str]:
    """`source` is the hash of the model that it was exported from."""
    decoder = detector.decoder
    assert isinstance(decoder, EastDecoder | YoloDecoder)
    described = stamp(KIND, VERSION) | {
        "threshold": detector.threshold,
        "sizing": asdict(detector.sizing),
        "multiple": detector.multiple,
        "decoder": asdict(decoder),
        "learned": detector.learned,
        "source": source,
    }
    return {KEY: json.dumps(described)}


def load_onnx(path: Path) -> tuple[Detector, str]:
    """The detector, and the hash of the model that it was exported from."""
    session = _session(path)
    text = session.get_modelmeta().custom_metadata_map.get(KEY, "null")
    described = check_stamp(parse_json(text, path), KIND, VERSION, path)

    def network(pixels: Pixels) -> Maps:
        return [maps[0] for maps in session.run(None, {INPUT: pixels[None]})]

    try:
        decoder, sizing = _decoder(described["decoder"]), Sizing(**described["sizing"])
        multiple, threshold = int(described["multiple"]), float(described["threshold"])
        learned = tuple(described["learned"])
        detector = Detector(network, decoder, multiple, sizing, threshold, learned=learned)
        return detector, described["source"]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: damaged metadata: {error!r}") from None


def _session(path: Path) -> Any:
    silence_libraries()
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)  # as torch does
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # its own errors share no other base
        raise InputError(f"{path}: not an ONNX file that can be run: {error}") from None


def _decoder(described: dict[str, Any]) -> Decoder:
    if "anchors" not in described:
        return EastDecoder(**described)
    return YoloDecoder(Anchors.from_json(described.pop("anchors")), **described)
