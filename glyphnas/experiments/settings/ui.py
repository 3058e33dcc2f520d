from dataclasses import KW_ONLY, dataclass
from pathlib import Path


@dataclass(frozen=True)
class UiSettings:
    """Serve MLflow's pages for a search or a model, on this machine only, until Ctrl-C.

    Args:
        folder: Its folder.
        port: The port on 127.0.0.1.
        browser: Open the pages in a browser.
    """

    folder: Path
    _: KW_ONLY
    port: int = 5000
    browser: bool = True
