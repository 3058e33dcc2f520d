"""Where cached features and files fetched from a driver live, and which of them make room."""

import shutil
from pathlib import Path

from glyphnas.data.sources import cache_home

LIMIT_BYTES = 12 * 2**30


def claim_entry(key: str, needed_bytes: int) -> Path:
    """The folder for `key`. Others are removed, longest unused first, to stay within the limit."""
    entry = cache_home() / "features" / key
    entry.mkdir(parents=True, exist_ok=True, mode=0o700)
    entry.touch()
    others = [path for path in entry.parent.glob("?" * len(key)) if path != entry]
    for other in sorted(others, key=lambda path: -path.stat().st_mtime):
        needed_bytes += sum(file.stat().st_size for file in other.glob("[!.]*"))
        if needed_bytes > LIMIT_BYTES:
            shutil.rmtree(other, ignore_errors=True)
    return entry
