"""Commands and detectors on small and large inputs, as Markdown tables.

    python benchmarks/commands.py SHARED SEARCH MODEL...

SHARED holds `icdar2015`, `msra-td500-sample` and `results`. The commands use the first MODEL.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from racing import timed

import glyphnas


def write_pictures(shared: Path, folder: Path) -> dict[str, Path]:
    street = Image.open(next(shared.glob("icdar2015/*test*/img_1.jpg")))
    photograph = Image.open(min(shared.glob("msra-td500-sample/**/*.JPG")))
    page, random = Image.new("RGB", (1240, 1754), "white"), np.random.default_rng(0)
    for top in range(40, 1700, 34):
        words = ("".join(map(chr, random.integers(97, 123, 5))) for _ in range(14))
        ImageDraw.Draw(page).text((40, top), "   ".join(words), "black", ImageFont.load_default(24))
    pictures = {
        "thumbnail": street.resize((160, 90)),
        "720p": street,
        "empty sky": Image.new("RGB", (1280, 720), "skyblue"),
        "dense page": page,
        "24 megapixels": photograph.resize((6000, 4000)),
    }
    for name, picture in pictures.items():
        picture.save(folder / f"{name}.jpg")
    return {name: folder / f"{name}.jpg" for name in pictures}


def detectors(models: list[Path], pictures: dict[str, Path]) -> None:
    print("| ms |", " | ".join(["load and first call", *pictures]), "|")
    for model in models:
        first = "import sys, glyphnas; glyphnas.load(sys.argv[1])(sys.argv[2])"
        seconds = [timed(_run, "-c", first, model, pictures["720p"])]
        detector = glyphnas.load(model)
        for path in pictures.values():
            seconds.append(median(timed(detector, path) for _ in range(3)))
        print(f"| {model.name} |", " | ".join(f"{1000 * s:.0f}" for s in seconds), "|", flush=True)


def commands(shared: Path, search: Path, model: Path, thumbnail: Path, scratch: Path) -> None:
    data, lines = shared / "icdar2015", {"--help": ["--help"], "show": ["show", search]}
    lines["evaluate PixelLink"] = ["evaluate", data, shared / "results" / "icdar2015-pixellink"]
    lines["data check"] = ["data", "check", data]
    lines["data convert"] = ["data", "convert", data, "--to", "coco", "--out", scratch / "coco"]
    lines["export"] = ["export", model, "--out", scratch / "model.onnx"]
    for count in (10, 10_000):
        (folder := scratch / str(count)).mkdir()
        for number in range(count):
            shutil.copy(thumbnail, folder / f"{number}.jpg")
        lines[f"predict {count} thumbnails"] = ["predict", model, folder, "--out", folder / "out"]
    for name, arguments in lines.items():
        runs = 1 if "--out" in arguments or name == "data check" else 5
        seconds = median(timed(_run, "-m", "glyphnas", *arguments) for _ in range(runs))
        print(f"| {name} | {seconds:.2f} s |", flush=True)


def _run(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


if __name__ == "__main__":
    given, searched, *trained = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as temporary:
        files = write_pictures(given, Path(temporary))
        detectors(trained, files)
        commands(given, searched, trained[0], files["thumbnail"], Path(temporary))
