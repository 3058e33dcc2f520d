"""The files of a folder or a zip, behind one interface."""

import hashlib
import os
import posixpath
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from glyphnas.data import limits
from glyphnas.data.pictures import is_hidden, natural_order, walk
from glyphnas.errors import InputError
from glyphnas.files import replacing

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


@dataclass(frozen=True, eq=False)
class File:
    """`name` is its path within the data, with forward slashes; `shown` is for messages."""

    name: str
    shown: str
    member: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None

    @cached_property
    def folder(self) -> str:
        return posixpath.dirname(self.name)

    @cached_property
    def stem(self) -> str:
        return posixpath.splitext(posixpath.basename(self.name))[0]

    @cached_property
    def suffix(self) -> str:
        return posixpath.splitext(self.name)[1].lower()

    def read(self) -> bytes:
        with self._open() as stream:
            size = self.member[1].file_size if self.member else os.fstat(stream.fileno()).st_size
            if size > limits.MAX_LABEL_BYTES:
                raise InputError(
                    f"{self.shown}: {size:,} bytes, but a label file may have "
                    f"{limits.MAX_LABEL_BYTES:,}; split it"
                )
            return stream.read(size)

    def on_disk(self) -> Path:
        """The file's path. A zip's member is unpacked into the cache, once."""
        if self.member is None:
            return Path(self.shown)
        info = self.member[1]
        # The member's folders are no part of the path, so no name can lead out of the cache.
        key = f"{Path(self.shown).absolute()} {info.CRC} {info.file_size}"
        path = unpacked_path(key.encode(errors="replace"), posixpath.basename(self.name))
        if not path.exists():
            with self._open() as stream, replacing(path) as temporary, temporary.open("wb") as out:
                shutil.copyfileobj(stream, out)
        return path

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        try:
            archive, info = self.member or (None, "")
            with archive.open(info) if archive else Path(self.shown).open("rb") as stream:
                yield stream
        except OSError as error:
            raise InputError(f"{self.shown}: {error.strerror or error}") from None
        except _ZIP_ERRORS as error:
            raise InputError(f"{self.shown}: cannot be unpacked: {error}") from None


def cache_home() -> Path:
    """The folder for what can be made again."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "glyphnas"
    return Path(os.environ.get("GLYPHNAS_CACHE") or usual).absolute()


def unpacked_path(key: bytes, name: str) -> Path:
    """Where a picture from inside a zip or a label file is kept."""
    return cache_home() / "unpacked" / hashlib.sha256(key).hexdigest()[:24] / name


@contextmanager
def open_files(path: Path) -> Iterator[list[File]]:
    """The files of a folder or a zip, or one file alone.

    A zip within a folder counts as a folder of its name, unless it lies there unpacked too.
    """
    with ExitStack() as archives:
        if path.is_dir():
            files = [File(name, f"{path}{os.sep}{name}") for name in walk(path)]
            loose = {file.name for file in files}
            for file in [file for file in files if file.suffix == ".zip"]:
                if not (path / file.name).with_suffix("").is_dir():
                    inside = _members(path / file.name, archives)
                    if not any(posixpath.join(file.folder, f.name) in loose for f in inside):
                        files += [
                            File(f"{file.name[:-4]}/{f.name}", f.shown, f.member) for f in inside
                        ]
            yield files
        elif not path.exists():
            raise InputError(f"{path}: no such file or folder")
        elif path.suffix.lower() == ".zip":
            yield _members(path, archives)
        else:
            yield [File(path.name, str(path))]


def _members(path: Path, archives: ExitStack) -> list[File]:
    try:
        archive = archives.enter_context(zipfile.ZipFile(path))
    except (OSError, ValueError, *_ZIP_ERRORS) as error:
        raise InputError(f"{path}: not a zip that can be read: {error}") from None
    unpacked = sum(info.file_size for info in archive.infolist())
    plausible = max(limits.ZIP_RATIO_FROM_BYTES, limits.MAX_ZIP_RATIO * path.stat().st_size)
    if unpacked > (limit := min(limits.MAX_UNPACKED_BYTES, plausible)):
        raise InputError(
            f"{path}: unpacks to {unpacked:,} bytes, but the limit for a zip of its size is "
            f"{limit:,}; if you trust it, unpack it and give the folder"
        )
    files: dict[str, File] = {}
    for info in archive.infolist():
        name = posixpath.normpath(info.filename.replace("\\", "/"))
        if name.startswith("/") or name.split("/")[0] == "..":
            raise InputError(f"{path}: its member {info.filename!r} points outside the zip")
        if info.filename.endswith(("/", "\\")) or any(map(is_hidden, name.split("/"))):
            continue
        if name in files:
            raise InputError(f"{path}: holds {name} twice; zip the folder again")
        files[name] = File(name, f"{path}/{name}", (archive, info))
    return [files[name] for name in sorted(files, key=natural_order)]
