"""Architectures and spaces as versioned JSON, and the ones that ship under a name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from enum import StrEnum
from pathlib import Path
from typing import Any

from glyphnas.errors import InputError
from glyphnas.files import check_stamp, parse_json, read_text, stamp
from glyphnas.search_space.architecture import (
    Architecture,
    Convolution,
    Frame,
    MergingCell,
    Operation,
)
from glyphnas.search_space.graph import architecture_id
from glyphnas.search_space.space import Space

VERSION = 1
PUBLISHED = "nas-fpn"
FOUND_BY = "search"  # an optional key: the id of the search that found an architecture


def architecture_to_json(architecture: Architecture) -> dict[str, Any]:
    cells = [
        {
            "inputs": list(cell.inputs),
            "level": cell.level,
            "operation": cell.operation.value,
            "convolution": cell.convolution.value,
        }
        for cell in architecture.cells
    ]
    identity = {"id": architecture_id(architecture)}
    frame = _frame_to_json(architecture.frame)
    return stamp("architecture", VERSION) | identity | frame | {"cells": cells}


def architecture_from_json(document: Any, source: object) -> Architecture:
    """The `id` is for readers: it is worked out again, so a file may be edited by hand."""
    document = check_stamp(document, "architecture", VERSION, source)
    with _explained("architecture", source):
        frame = _frame(document, "id", FOUND_BY, "cells")
        return Architecture(frame, tuple(map(_cell, _list(document["cells"], "cells"))))


def space_to_json(space: Space) -> dict[str, Any]:
    frame = _frame_to_json(space.frame)
    choices = {
        "intermediate": list(space.intermediate),
        "convolutions": [kind.value for kind in space.convolutions],
        "max_flops": space.max_flops,
    }
    return stamp("space", VERSION) | frame | choices


def space_from_json(document: Any, source: object) -> Space:
    document = check_stamp(document, "space", VERSION, source)
    with _explained("space", source):
        given = space_to_json(Space()) | document
        counts = given["intermediate"]
        counts = [_whole(n, "intermediate") for n in (counts if type(counts) is list else [counts])]
        if len(counts) not in (1, 2):
            raise ValueError(f"intermediate is a number or [fewest, most], found {counts}")
        kinds = [_choice(k, Convolution) for k in _list(given["convolutions"], "convolutions")]
        return Space(
            _frame(document, "intermediate", "convolutions", "max_flops"),
            (counts[0], counts[-1]),
            tuple(kind for kind in Convolution if kind in kinds),
            None if given["max_flops"] is None else _whole(given["max_flops"], "max_flops"),
        )


def load_architecture(name_or_file: str | Path) -> Architecture:
    return _load(name_or_file, "architectures", architecture_from_json)


def load_space(name_or_file: str | Path) -> Space:
    return _load(name_or_file, "spaces", space_from_json)


def shipped_architectures() -> list[Architecture]:
    return [load_architecture(name) for name in _shipped("architectures")]


def _shipped(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name(folder).glob("*.json"))}


def _load[T](name_or_file: str | Path, folder: str, parse: Callable[[Any, object], T]) -> T:
    shipped = _shipped(folder)
    path = shipped.get(str(name_or_file), Path(name_or_file))
    if not path.exists():
        names = ", ".join(shipped)
        raise InputError(f"{path}: no such file, and not one of the named {folder}: {names}")
    return parse(parse_json(read_text(path), path), path)


@contextmanager
def _explained(kind: str, source: object) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"{source}: invalid {kind}: the key {error} is missing") from None
    except ValueError as error:
        raise InputError(f"{source}: invalid {kind}: {error}") from None


def _frame_to_json(frame: Frame) -> dict[str, Any]:
    return asdict(frame) | {"strides": list(frame.strides)}


def _frame(document: dict[str, Any], *other_keys: str) -> Frame:
    _only(document, "format", "version", *(field.name for field in fields(Frame)), *other_keys)
    given = _frame_to_json(Frame()) | document
    strides = tuple(_whole(stride, "a stride") for stride in _list(given["strides"], "strides"))
    return Frame(strides, _whole(given["width"], "width"), _whole(given["repeats"], "repeats"))


def _cell(cell: Any) -> MergingCell:
    if not isinstance(cell, dict):
        raise ValueError(f"a cell must be an object, found {cell!r}")
    _only(cell, "inputs", "level", "operation", "convolution")
    inputs = [_whole(node, "an input") for node in _list(cell["inputs"], "inputs")]
    if len(inputs) != 2:
        raise ValueError(f"a cell needs two inputs, found {inputs}")
    operation = _choice(cell["operation"], Operation)
    convolution = _choice(cell.get("convolution", Convolution.SQUARE), Convolution)
    level = _whole(cell["level"], "a level")
    return MergingCell((inputs[0], inputs[1]), level, operation, convolution)


def _choice[Choice: StrEnum](value: Any, kind: type[Choice]) -> Choice:
    if value not in list(kind):
        raise ValueError(f"the {kind.__name__.lower()} is {' or '.join(kind)}, found {value!r}")
    return kind(value)


def _only(document: dict[str, Any], *keys: str) -> None:
    if unknown := document.keys() - keys:
        raise ValueError(f"unknown key {min(unknown)!r}; the keys are {', '.join(keys)}")


def _whole(value: Any, name: str) -> int:
    if type(value) is not int:
        raise ValueError(f"{name} must be a whole number, found {value!r}")
    return value


def _list(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError(f"{name} must be a list, found {value!r}")
    return value
