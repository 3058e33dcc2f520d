"""How long labels take to load and score, and how time and memory grow with a set.

    python benchmarks/labels.py ../shared/data

Times are the process's CPU time, the least of three runs, so that other work counts little.
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import glyphnas
from glyphnas.data.conversion import write_dataset
from glyphnas.data.dataset import Dataset, open_dataset
from glyphnas.data.formats import FORMATS
from glyphnas.data.records import Sample, Word

SMALL, LARGE = 100, 1000  # pictures
WORDS = 10  # a picture
SIZE = 320, 240


def seconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def peak_megabytes(job: Callable[[], object]) -> float:
    """Of Python's and NumPy's allocations, which hold every decoded picture."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def make_set(folder: Path, format: str, pictures: int) -> Path:
    picture = folder / "picture.jpg"
    Image.linear_gradient("L").resize(SIZE).convert("RGB").save(picture)
    box = np.array([[0.0, 0], [60, 0], [60, 20], [0, 20]])
    words = tuple(Word(box + 20 * index, "word") for index in range(WORDS))
    samples = tuple(Sample(f"img_{index}", words, picture) for index in range(pictures))
    out = folder / f"{format}-{pictures}"
    write_dataset(Dataset(folder, format, {"test": samples}), FORMATS[format], out, lambda _: None)
    return out


def report_growth(label: str, job: Callable[[Path], object], sets: list[Path]) -> None:
    small, large = (seconds(partial(job, folder)) for folder in sets)
    print(f"{label:<20}{small:7.3f} s{large:7.3f} s{large / small:6.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="holds icdar2015/ and results/")
    if data := parser.parse_args().data:
        truth, found = data / "icdar2015", data / "results" / "icdar2015-pixellink"
        print(f"ICDAR 2015, labels: {seconds(lambda: open_dataset(truth)):.2f} s")
        print(f"with validation set aside: {seconds(lambda: open_dataset(truth).train):.2f} s")
        print(f"scoring PixelLink: {seconds(lambda: glyphnas.evaluate(truth, found)):.2f} s")
    print(f"{SMALL} and {LARGE} pictures of {WORDS} words:")
    with tempfile.TemporaryDirectory() as scratch:
        for format in FORMATS:
            sets = [make_set(Path(scratch), format, pictures) for pictures in (SMALL, LARGE)]
            report_growth(f"load {format}", open_dataset, sets)
        report_growth("data check", glyphnas.check, sets)
        report_growth("evaluate", lambda folder: glyphnas.evaluate(folder, folder), sets)
        peak = peak_megabytes(partial(glyphnas.check, sets[1]))
    decoded = LARGE * SIZE[0] * SIZE[1] * 3 / 1e6
    print(f"data check peaks at {peak:.0f} MB; its pictures, decoded, take {decoded:.0f} MB")


if __name__ == "__main__":
    main()
