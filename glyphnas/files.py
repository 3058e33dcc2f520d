"""Reading text, and writing files so that a crash leaves the old one or the new one."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from glyphnas.errors import InputError


def decode_text(content: bytes, source: object) -> str:
    """The one place where a user's bytes become text: UTF-8, -16 or -32, as JSON allows them."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {line}: not UTF-8 text; save it as UTF-8") from None


def read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def parse_json(text: str, source: object) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{source}: its JSON is nested too deeply") from None


def read_yaml(path: Path) -> dict[str, Any]:
    import yaml  # most commands never need it

    try:
        values = yaml.safe_load(read_text(path)) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected lines of the form `name: value`")
    return {str(name): value for name, value in values.items()}


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def stamp(kind: str, version: int) -> dict[str, Any]:
    """The keys that open each of our own files."""
    return {"format": f"glyphnas-{kind}", "version": version}


def check_stamp(document: Any, kind: str, version: int, source: object) -> dict[str, Any]:
    """`document`, once it is known to be our `kind` of file in a version that we can read."""
    if not isinstance(document, dict) or document.get("format") != f"glyphnas-{kind}":
        raise InputError(f'{source}: not a glyphnas {kind}: expected "format": "glyphnas-{kind}"')
    if document.get("version") != version:
        raise InputError(
            f"{source}: format version {document.get('version')}, but this release reads "
            f"version {version}; upgrade glyphnas"
        )
    return document


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    return check_stamp(parse_json(read_text(path), path), kind, version, path)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A full disk's error names no file, and others may name a temporary one."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name to write to, which takes the place of `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        with naming(path):
            yield temporary
            temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def write_results(files: Mapping[Path, bytes], overwrite: bool) -> None:
    """All or none: what stands in the way may be another model's, or a person's corrections."""
    for path, content in files.items():
        if not overwrite and path.exists() and path.read_bytes() != content:
            raise InputError(
                f"{path}: exists, with other content; choose another --out, or add --overwrite"
            )
    for path, content in files.items():
        write_bytes(path, content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, document: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
