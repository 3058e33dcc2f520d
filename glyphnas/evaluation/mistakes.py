"""The pictures that cost most, with their mistakes drawn."""

from collections.abc import Sequence

import numpy as np

from glyphnas.data.drawing import GREEN, GREY, RED, YELLOW, draw_words, shrink
from glyphnas.data.pictures import Pixels
from glyphnas.data.records import Sample, Word
from glyphnas.evaluation.scores import Verdict

LEGEND = "Green: found. Yellow: missed. Red: false. Grey: ignored, and detections dropped there."

_LONGEST_SIDE = 1280


def draw_mistakes(truth: Sample, detections: Sequence[Word], verdict: Verdict) -> Pixels:
    """Where the truths came without their pictures, the boxes stand on a dark ground."""
    if truth.picture:
        pixels, scale = shrink(truth.pixels(), _LONGEST_SIDE)
    else:
        corners = np.concatenate([word.polygon for word in (*truth.words, *detections)])
        size = np.array(truth.stated_size or corners.max(axis=0).clip(min=0) + 20)
        scale = min(1.0, _LONGEST_SIDE / float(size.max()))
        width, height = np.ceil(size * scale).astype(int)
        pixels = np.full((height, width, 3), 40, dtype=np.uint8)
    right = set(range(len(detections))) - {*verdict.false, *verdict.dropped}
    layers = [
        (GREY, [word for word in truth.words if word.ignored]),
        (GREY, [detections[index] for index in verdict.dropped]),
        (GREEN, [detections[index] for index in sorted(right)]),
        (YELLOW, [truth.words[index] for index in verdict.missed]),
        (RED, [detections[index] for index in verdict.false]),
    ]
    for colour, words in layers:
        pixels = draw_words(pixels, words, colour, scale=scale)
    return pixels
