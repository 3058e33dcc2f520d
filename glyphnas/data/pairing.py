"""Finding the picture that a label names, however the two are laid out in folders."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from glyphnas.data.pictures import PICTURE_SUFFIXES
from glyphnas.data.splits import split_named

# Words that tell a folder of labels from its folder of pictures, and nothing else.
_ROLES = re.compile(r"images?|imgs?|pictures?|photos?|labels?|annotations?|anns?|gts?|txt|json")


class Name(NamedTuple):
    """A path as Windows, macOS and Linux would all agree on it."""

    folder: str
    stem: str
    suffix: str

    @classmethod
    def of(cls, path: str) -> Name:
        folder, base = posixpath.split(posixpath.normpath(path.replace("\\", "/")))
        stem, suffix = posixpath.splitext(base)
        if suffix.lower() not in PICTURE_SUFFIXES:
            stem, suffix = base, ""
        return cls(folder, stem, suffix)

    @property
    def key(self) -> str:
        return unicodedata.normalize("NFC", self.stem).casefold()


class Index[Item]:
    """Items by their paths. Look-ups take constant time where folders match or mirror."""

    def __init__(self, items: Iterable[tuple[str, Item]]) -> None:
        self._items: dict[object, list[tuple[Name, Item]]] = defaultdict(list)
        for path, item in items:
            name = Name.of(path)
            for key in (name.key, (name.key, name.folder), (name.key, mirror(name.folder))):
                self._items[key].append((name, item))

    def has(self, reference: str) -> bool:
        return Name.of(reference).key in self._items

    def find(self, reference: str, folder: str, split: str = "") -> list[Item]:
        """What a label in `folder` most likely means by `reference`; several if it is unclear.

        A label of one split never takes a picture from the folder of another by its name alone.
        """
        wanted = Name.of(reference)
        beside = Name.of(posixpath.join(folder, wanted.folder, "_")).folder
        for place in (beside, *([wanted.folder] if wanted.folder else []), mirror(beside)):
            if found := self._items.get((wanted.key, place)):
                break
        else:
            found = [
                (name, item)
                for name, item in self._items.get(wanted.key, ())
                if not split or split_named(name.folder) in ("", split, split_named(wanted.folder))
            ]
        if len(found) < 2:
            return [item for _, item in found]

        def likeness(name: Name) -> tuple[int, ...]:
            return (
                _shared_ending(name.folder, wanted.folder),
                split_named(name.folder) == split,
                len(set(mirror(name.folder)) & set(mirror(beside))),
                -len(set(mirror(name.folder)) - set(mirror(beside))),
                name.suffix.lower() == wanted.suffix.lower(),
                name.stem == wanted.stem,
            )

        best = max(likeness(name) for name, _ in found)
        return list(dict.fromkeys(item for name, item in found if likeness(name) == best))


@lru_cache(maxsize=4096)
def mirror(folder: str) -> tuple[str, ...]:
    """The same for labels/train and images/train."""
    words = re.findall(r"[^\W_]+", folder.casefold())
    return tuple(word for word in words if not _ROLES.fullmatch(word))


def _shared_ending(first: str, second: str) -> int:
    ends = zip(reversed(first.split("/")), reversed(second.split("/")), strict=False)
    shared = 0
    for mine, theirs in ends:
        if not mine or mine.casefold() != theirs.casefold():
            break
        shared += 1
    return shared
