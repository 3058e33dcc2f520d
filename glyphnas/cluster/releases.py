"""Every node must run the driver's release of the package."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from glyphnas.errors import GlyphnasError


@cache
def release() -> str:
    """The version, and a hash of the source, since two commits may share a version."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    content = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    return f"{version('glyphnas')}+{content.hexdigest()[:8]}"


def check_release(wanted: str, found: str, node: str) -> None:
    if found != wanted:
        raise GlyphnasError(
            f"node {node} has glyphnas version {found}, but the driver has {wanted}; "
            "install the same on every node"
        )
