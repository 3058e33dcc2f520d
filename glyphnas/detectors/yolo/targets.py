"""Which anchors answer for which word."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glyphnas.data.augmentation import Crop
from glyphnas.geometry.cells import cells_inside
from glyphnas.geometry.nms import paired_overlaps
from glyphnas.geometry.rotated import RotatedBox, box_corners, tightest_box, upright_box
from glyphnas.inference.yolo import Anchors, encode

OVERLAP = 0.5
PLACE, CODE, ANCHOR, WEIGHT, SHARE = slice(0, 4), slice(4, 9), slice(9, 14), 14, 15


def yolo_targets(
    crops: Sequence[Crop], anchors: Anchors, upright: bool, dense: bool
) -> list[Tensor]:
    """Two tensors for each head: which of its (B, h, w, A) anchors are background, and its matches.

    A match is a row of (crop, row, column, anchor), the encoded word, the anchor's box, the weight
    2 − w·h, and its share of the word. Every word matches its best anchor. Other anchors over an
    IoU of 0.5 are no background and, if `dense`, match too, which the paper does not do.
    """
    height, width = crops[0].pixels.shape[:2]
    grids = [(height // stride, width // stride) for stride in anchors.strides]
    backgrounds = [np.ones((len(crops), *grid, anchors.shapes.shape[1]), bool) for grid in grids]
    matches = [[np.empty((0, 16))] for _ in grids]
    for index, crop in enumerate(crops):
        for quad, ignored in zip(crop.quads, crop.ignored, strict=True):
            if ignored:
                for background, stride in zip(backgrounds, anchors.strides, strict=True):
                    background[index][cells_inside(quad, stride, background.shape[1:])] = False
                continue
            box = upright_box(quad) if upright else tightest_box(quad)
            if min(box.width, box.height) < 1:
                continue
            near = [_near(box, anchors, head, grid) for head, grid in enumerate(grids)]
            best = max(float(overlap.max()) for _, _, overlap in near)
            floor = min(best, OVERLAP) if dense else best
            share = 1 / sum((overlap >= floor).sum() for _, _, overlap in near)
            weight = max(1, 2 - box.width * box.height / (width * height))
            for head, (places, boxes, overlap) in enumerate(near):
                backgrounds[head][index][tuple(places[overlap >= min(best, OVERLAP)].T)] = False
                if count := int((chosen := overlap >= floor).sum()):
                    codes = encode(np.full((count, len(box)), box), boxes[chosen])
                    row = [np.full(count, index), places[chosen], codes, boxes[chosen]]
                    matches[head].append(
                        np.column_stack([*row, np.full((count, 2), (weight, share))])
                    )
    return [
        torch.from_numpy(array)
        for background, rows in zip(backgrounds, matches, strict=True)
        for array in (background, np.concatenate(rows).astype(np.float32))
    ]


def _near(
    box: RotatedBox, anchors: Anchors, head: int, grid: tuple[int, int]
) -> tuple[NDArray[np.intp], NDArray[np.floating], NDArray[np.floating]]:
    """The places, boxes and IoUs of a head's anchors at the word's centre and close around it."""
    stride, areas = anchors.strides[head], anchors.shapes[head, :, :2].prod(axis=1)
    centre = np.clip([int(box.y // stride), int(box.x // stride)], 0, np.array(grid) - 1)
    cells = centre[None]
    if (np.abs(np.log(areas / (box.width * box.height))) < -np.log(OVERLAP)).any():
        middle = box_corners(np.array([box._replace(width=box.width / 2, height=box.height / 2)]))
        around = np.column_stack(cells_inside(middle[0], stride, grid))
        cells = np.concatenate([cells, around[(around != centre).any(axis=1)]])
    kinds = np.tile(np.arange(len(areas)), len(cells))
    places = np.column_stack([cells.repeat(len(areas), axis=0), kinds])
    boxes = anchors.boxes(head, places)
    word = box_corners(np.array([box])).repeat(len(boxes), axis=0)
    return places, boxes, paired_overlaps(box_corners(boxes), word, False)
