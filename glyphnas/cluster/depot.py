"""Files between the driver's node and the others, through Ray: no shared file system is needed."""

import io
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ray
from filelock import FileLock
from ray.cloudpickle import Pickler

from glyphnas.cluster.connection import on_node
from glyphnas.cluster.releases import check_release, release
from glyphnas.data.identity import digest
from glyphnas.errors import GlyphnasError
from glyphnas.files import file_digest, replacing
from glyphnas.training.cache_folder import claim_entry

PIECE = 16 * 2**20


class Depot:
    """Runs as a Ray actor on the driver's node."""

    def __init__(self) -> None:
        self._digests: dict[Path, str] = {}

    def describe(self, paths: Sequence[Path]) -> list[tuple[str, int]]:
        """Each file's hash and size."""
        for path in set(paths) - self._digests.keys():
            self._digests[path] = file_digest(path)
        return [(self._digests[path], path.stat().st_size) for path in paths]

    def read(self, path: Path, offset: int) -> bytes:
        with path.open("rb") as file:
            file.seek(offset)
            return file.read(PIECE)

    def collect(self, path: Path, pieces: list[Any]) -> None:
        with replacing(path) as temporary, temporary.open("wb") as file:
            for piece in pieces:
                file.write(ray.get(piece))


@contextmanager
def open_depot() -> Iterator[Any]:
    depot = ray.remote(Depot).options(**on_node()).remote()
    try:
        yield depot
    finally:
        ray.kill(depot)


def send_home(depot: Any, source: Path, destination: Path) -> None:
    """From a worker: the file arrives on the driver's node whole or not at all."""
    with source.open("rb") as file:
        pieces = [ray.put(piece) for piece in iter(lambda: file.read(PIECE), b"")]
    ray.get(depot.collect.remote(destination, pieces))


class Parcel[T]:
    """A value with the files that its paths name. On another node, it opens with local copies."""

    def __init__(self, value: T, depot: Any) -> None:
        self._depot, self._release = depot, release()
        self._home = ray.get_runtime_context().get_node_id()
        numbers: dict[Path, int] = {}

        class Packer(Pickler):
            def persistent_id(self, item: object) -> int | None:
                is_file = isinstance(item, Path) and item.is_file()
                return (
                    numbers.setdefault(Path(str(item)).absolute(), len(numbers))
                    if is_file
                    else None
                )

        Packer(content := io.BytesIO()).dump(value)
        self._content, self._paths = content.getvalue(), list(numbers)

    def open(self) -> T:
        check_release(self._release, release(), ray.util.get_node_ip_address())
        at_home = ray.get_runtime_context().get_node_id() == self._home
        paths = self._paths if at_home or not self._paths else self._fetch()

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, number: int) -> Path:
                return paths[number]

        value: T = Unpacker(io.BytesIO(self._content)).load()
        return value

    def _fetch(self) -> list[Path]:
        """The first worker on a node fetches, and the others wait for it."""
        files = ray.get(self._depot.describe.remote(self._paths))
        folder = claim_entry(digest(sorted(files)), sum(size for _, size in files))
        with FileLock(folder / ".lock"):
            for path, (name, size) in zip(self._paths, files, strict=True):
                if not (folder / name).exists():
                    self._copy(path, size, folder / name)
        return [folder / name for name, _ in files]

    def _copy(self, path: Path, size: int, copy: Path) -> None:
        with replacing(copy) as temporary:
            with temporary.open("wb") as file:
                for offset in range(0, size, PIECE):
                    file.write(ray.get(self._depot.read.remote(path, offset)))
            if file_digest(temporary) != copy.name:
                raise GlyphnasError(f"{path}: changed while it was being sent to another node")
