"""Finding, reading and writing pictures."""

import io
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from glyphnas.data.limits import MAX_PIXELS
from glyphnas.data.orientation import turn_pixels
from glyphnas.errors import InputError
from glyphnas.files import write_bytes

Pixels = NDArray[np.uint8]
"""(height, width, 3), RGB."""

PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".webp", ".avif", ".tif", ".tiff"}
    | {".ppm", ".pgm", ".pbm"}
)

Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS takes its place, with a message that names the file


class Header(NamedTuple):
    """What a picture's file says before its pixels."""

    width: int
    height: int
    orientation: int  # EXIF's 1 to 8; width and height are of the stored pixels


def read_header(path: Path) -> Header:
    with _opened(path) as image:
        return Header(image.width, image.height, _orientation(image))


def read_picture(source: Path | bytes | Image.Image, *, upright: bool = True) -> Pixels:
    """The picture as a viewer shows it: turned by its EXIF tag, transparent parts on white.

    With `upright` false, the pixels stay as they are stored.
    """
    with _opened(source) as image:
        orientation = _orientation(image) if upright else 1
        plain = image.format in ("JPEG", "MPO") and image.mode in ("RGB", "L")
        if plain and not isinstance(source, Image.Image):
            pixels = _decode_jpeg(
                source if isinstance(source, bytes) else Path(source).read_bytes()
            )
        else:
            pixels = _to_rgb(image)
    return turn_pixels(pixels, orientation)


@contextmanager
def _opened(source: Path | bytes | Image.Image) -> Iterator[Image.Image]:
    """The picture with only its header read. A fault in the block becomes an InputError."""
    name = source if isinstance(source, str | Path) else "the picture"
    try:
        if isinstance(source, Image.Image):
            yield _within_limit(source, name)
        else:
            with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
                yield _within_limit(image, name)
    except UnidentifiedImageError:
        raise InputError(f"{name}: not a picture that can be read; use JPEG or PNG") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged: {error}"
        raise InputError(f"{name}: {cause}") from None


def _within_limit(image: Image.Image, name: object) -> Image.Image:
    if image.format == "EPS":  # Pillow would run it through Ghostscript
        raise UnidentifiedImageError
    if not 0 < image.width * image.height <= MAX_PIXELS:
        raise InputError(
            f"{name}: {image.width}×{image.height} pixels, but a picture may have "
            f"1 to {MAX_PIXELS:,}; scale it down or cut it into tiles"
        )
    return image


def _orientation(image: Image.Image) -> int:
    if image.format == "TIFF":  # Pillow turns these as it loads them
        return 1
    # The base class's method, because the PNG plugin's own decodes the whole picture first.
    tag = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    return tag if isinstance(tag, int) and 1 <= tag <= 8 else 1


def _decode_jpeg(content: bytes) -> Pixels:
    """The same pixels as Pillow's in a third of the time, as OpenCV decodes into the array."""
    import cv2  # scoring reads headers only

    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    if pixels is None:
        raise ValueError("its JPEG data is cut short or corrupt")
    return np.asarray(pixels, np.uint8)


def _to_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these at 255
        grey = np.asarray(image, dtype=np.float32)
        white = 65535 if image.mode.startswith("I;16") else _white_level(float(grey.max()))
        image = Image.fromarray((grey * (255 / white)).round().clip(0, 255).astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def _white_level(brightest: float) -> float:
    """32-bit pictures do not say what white is: take the first usual range that holds them."""
    return next((level for level in (1, 255, 65535) if brightest <= level), brightest)


def encode_picture(pixels: Pixels, suffix: str) -> bytes:
    kind = Image.registered_extensions()[suffix.lower()]
    Image.fromarray(pixels).save(content := io.BytesIO(), kind, quality=92, compress_level=3)
    return content.getvalue()


def write_picture(path: Path, pixels: Pixels) -> None:
    """Writes the kind of file that the suffix of `path` names."""
    write_bytes(path, encode_picture(pixels, path.suffix))


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts img_2 before img_10."""
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def is_hidden(name: str) -> bool:
    """Dot files, and what macOS adds to a zip."""
    return name.startswith(".") or name == "__MACOSX"


def walk(folder: Path) -> Iterator[str]:
    """The files under a folder that are not hidden, relative to it. Links are followed."""

    def below(parent: str, prefix: str, ancestors: frozenset[str]) -> Iterator[str]:
        real = os.path.realpath(parent)
        if real in ancestors:
            return
        try:
            entries = [entry for entry in os.scandir(parent) if not is_hidden(entry.name)]
        except OSError as error:
            raise InputError(f"{parent}: {error.strerror}") from None
        for entry in entries:
            if entry.is_dir():
                yield from below(entry.path, f"{prefix}{entry.name}/", ancestors | {real})
            else:
                yield prefix + entry.name

    return iter(sorted(below(str(folder), "", frozenset()), key=natural_order))


def find_pictures(paths: Sequence[Path]) -> list[tuple[str, Path]]:
    """The pictures in files and folders, each with a name of its own for its results."""
    found: dict[Path, Path] = {}
    for path in paths:
        if path.is_dir():
            inside = [name for name in walk(path) if Path(name).suffix.lower() in PICTURE_SUFFIXES]
            if not inside:
                raise InputError(f"{path}: no pictures here; expected files such as .jpg or .png")
            for name in inside:
                found.setdefault(path / name, Path(name))
        elif path.exists():
            found.setdefault(path, Path(path.name))
        else:
            raise InputError(f"{path}: no such file or folder")
    wanted = [relative.with_suffix("").as_posix() for relative in found.values()]
    return list(zip(distinct_names(wanted, [p.absolute() for p in found]), found, strict=True))


def distinct_names(wanted: Sequence[str], paths: Sequence[Path]) -> list[str]:
    """The wanted names, with those that clash told apart by folder, then suffix, then number.

    Case is ignored, as it is by the file systems of Windows and macOS.
    """
    rivals: dict[str, list[int]] = {}
    for index, name in enumerate(wanted):
        rivals.setdefault(name.casefold(), []).append(index)
    names = list(wanted)
    for group in (group for group in rivals.values() if len(group) > 1):
        normal = {index: Path(os.path.normpath(paths[index])) for index in group}
        root = os.path.commonpath([path.parent for path in normal.values()])
        stems = Counter(path.with_suffix("") for path in normal.values())
        for index, path in normal.items():
            own = Path(wanted[index]) if Path(root) == path.parent else None
            name = (own or path.relative_to(root).with_suffix("")).as_posix()
            names[index] = name + (f"_{path.suffix[1:]}" if stems[path.with_suffix("")] > 1 else "")
    taken: set[str] = set()
    for index, name in enumerate(names):
        number = 1
        while names[index].casefold() in taken:
            number += 1
            names[index] = f"{name}_{number}"
        taken.add(names[index].casefold())
    return names
