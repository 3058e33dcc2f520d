"""The cluster's end of `glyphnas submit`, run in Ray Jobs as `python -m` with a verb and a key.

The Jobs API takes only a folder of up to 100 MiB in, and gives only a log out. So inputs come as
pieces of a tar file, a job each, and results leave as one line of base64.
"""

import base64
import io
import os
import shutil
import sys
import tarfile
from pathlib import Path

from glyphnas.cluster.releases import check_release, release
from glyphnas.data.sources import cache_home
from glyphnas.errors import GlyphnasError

PIECE, INPUTS, OUT = "piece", "inputs", "out"
MARK = "glyphnas-results:"
STAYING = "mlflow", "checkpoint", "."  # MLflow's store names this node's paths, and is rebuilt


def main(verb: str, key: str, wanted: str, *arguments: str) -> None:
    check_release(wanted, release(), "at the cluster's head")
    folder = cache_home() / "submitted" / key
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    archive = folder / "inputs.tar"
    if verb == "receive":
        with archive.open("wb" if arguments == ("0",) else "ab") as file:
            file.write(Path(PIECE).read_bytes())
    elif verb == "run":
        if archive.exists():
            shutil.rmtree(folder / INPUTS, ignore_errors=True)
            with tarfile.open(archive) as inputs:
                inputs.extractall(folder, filter="data")
            archive.unlink()
        os.chdir(folder)
        os.execv(sys.executable, [sys.executable, "-m", "glyphnas", *arguments])
    else:
        with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as results:
            results.add(folder / OUT, OUT, filter=_unless_staying)
        print(MARK + base64.b64encode(content.getvalue()).decode())


def _unless_staying(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if Path(member.name).name.startswith(STAYING) else member


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except GlyphnasError as error:
        sys.exit(f"glyphnas: {error}")
