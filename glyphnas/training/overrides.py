"""Changing nested settings by a mapping from a file, with every value checked."""

import math
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from typing import Any, Literal, get_args, get_origin

from glyphnas.errors import InputError


def overridden[T](settings: T, changes: Any, source: object) -> T:
    try:
        return _changed(settings, changes, "")
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None


def _changed(settings: Any, changes: Any, prefix: str) -> Any:
    kinds = {field.name: field.type for field in fields(settings)}
    if not isinstance(changes, dict):
        raise ValueError(f"{prefix[:-1]} takes the keys {', '.join(kinds)}, found {changes!r}")
    values = {}
    for name, value in changes.items():
        if name not in kinds:
            raise ValueError(f"unknown key {prefix}{name}; the keys are {', '.join(kinds)}")
        if is_dataclass(kinds[name]):
            values[name] = _changed(getattr(settings, name), value, f"{prefix}{name}.")
        else:
            values[name] = _checked(value, kinds[name], prefix + name)
    return replace(settings, **values)


def _checked(value: Any, kind: Any, name: str) -> Any:
    if get_origin(kind) is Literal:
        valid, expected = value in get_args(kind), " or ".join(map(str, get_args(kind)))
    elif get_origin(kind) is tuple:
        if isinstance(value, list | tuple):
            return tuple(_checked(item, get_args(kind)[0], name) for item in value)
        valid, expected = False, "a list"
    elif kind in (int, float):
        if kind is float and isinstance(value, str):
            with suppress(ValueError):
                value = float(value)  # YAML 1.1 reads 1e-3 as text
        valid = type(value) in (int, kind) and 0 <= value < math.inf
        expected = "a whole number from 0" if kind is int else "a number from 0"
    else:
        valid, expected = type(value) is kind, "true or false" if kind is bool else "text"
    if not valid:
        raise ValueError(f"{name} must be {expected}, found {value!r}")
    return value
