"""glyphnas against its peers, taking turns in one run with the same threads.

    python benchmarks/peers.py DATA MODEL [PICTURES]

Each line gives how many times as fast we are: the median over rounds, and the range.
"""

import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from lanms import merge_quadrangle_n9
from racing import ROUNDS, race

import glyphnas
from glyphnas.data.dataset import open_dataset
from glyphnas.data.limits import MAX_WORDS
from glyphnas.data.records import Word
from glyphnas.evaluation.icdar2015 import score
from glyphnas.geometry.nms import merge_neighbours, suppress
from glyphnas.geometry.rotated import box_corners
from glyphnas.offline import silence_libraries

OVERLAP = 0.2


def detectors(data: Path, model: Path, count: int) -> None:
    """From JPEG to boxes, one call at a time. rapidocr was not trained on these pictures."""
    from rapidocr import RapidOCR

    samples, engine = (
        open_dataset(data).test[:count],
        RapidOCR(params={"Global.log_level": "error"}),
    )

    def peer(path: Path) -> list[Word]:
        boxes = engine(path, use_det=True, use_cls=False, use_rec=False).boxes
        return [Word(np.array(box)) for box in (() if boxes is None else boxes)]

    rivals = {"glyphnas": glyphnas.load(model, "cpu"), "rapidocr": peer}
    found = {name: {} for name in rivals}

    def run(name: str, turn: int) -> None:
        found[name] |= {sample: rivals[name](sample.picture) for sample in samples[turn::ROUNDS]}

    for rival in rivals.values():
        rival(samples[0].picture)
    race(f"{len(samples) // ROUNDS} pictures", *(partial(run, name) for name in rivals))
    for name, words in found.items():
        print(f"  {name}: F {score([s.words for s in words], list(words.values())).f:.3f}")


def suppression(count: int) -> None:
    """Candidates crowd on words, 125 to each, as a detector's do."""
    random = np.random.default_rng(0)
    words = random.uniform((0, 0, 40, 12, -0.3), (4000, 3000, 200, 40, 0.3), (count // 125, 5))
    boxes = words.repeat(125, axis=0) + random.normal(0, (2, 1, 2, 1, 0.01), (count, 5))
    quads, scores = (
        box_corners(boxes),
        random.uniform(0.5, 1, count).astype(np.float32).astype(float),
    )
    rectangles = [((x, y), (w, h), np.degrees(a)) for x, y, w, h, a in boxes.tolist()]

    def plain(_: int) -> np.ndarray:
        return suppress(quads, scores, OVERLAP, False, MAX_WORDS)

    def opencv(_: int) -> np.ndarray:
        return cv2.dnn.NMSBoxesRotated(rectangles, scores, 0, OVERLAP)

    def locality_aware(_: int) -> np.ndarray:
        return suppress(*merge_neighbours(quads, scores, OVERLAP), OVERLAP, False, MAX_WORDS)

    same, _ = set(plain(0)) == set(opencv(0)), locality_aware(0)
    race(f"rotated NMS of {count} against OpenCV (same boxes: {same})", plain, opencv)
    rows = np.column_stack([quads.reshape(-1, 8), scores]).astype(np.float32)
    lanms = partial(merge_quadrangle_n9, rows, OVERLAP)
    race(f"locality-aware NMS of {count} against lanms", locality_aware, lambda _: lanms())


if __name__ == "__main__":
    silence_libraries()
    for size in (500, 5000, 50_000):
        suppression(size)
    detectors(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 500)
