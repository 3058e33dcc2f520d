"""What holds for every detector: each neck, geometry, loss and decoder, and R-YOLO."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from shapely import Polygon, affinity, box

from glyphnas.data.augmentation import Crop
from glyphnas.data.records import Word
from glyphnas.detectors.backbone import Backbone, BackboneChoice
from glyphnas.detectors.east.family import East, EastOptions
from glyphnas.detectors.family import Network
from glyphnas.detectors.yolo.family import Yolo, YoloOptions, choose_anchors
from glyphnas.detectors.yolo.targets import CODE, PLACE
from glyphnas.evaluation.icdar2015 import best_threshold
from glyphnas.geometry.quads import to_quad
from glyphnas.inference.decoding import decode_words
from glyphnas.inference.east import QUAD_UNIT
from glyphnas.search_space.architecture import Frame
from glyphnas.search_space.documents import load_architecture
from glyphnas.training.hardware import find_hardware
from glyphnas.training.loop import Batch, Budget, Learner
from glyphnas.training.schedule import Schedule


def east(repeats=1, **options):
    architecture = replace(load_architecture("nas-fpn"), frame=Frame(width=16, repeats=repeats))
    return East(architecture, EastOptions(**options))


def yolo(**options):
    sizes = np.array([[40, 12, 0], [60, 20, 0], [90, 16, 0], [50, 30, 0]])
    return Yolo(choose_anchors(YoloOptions(**options), sizes), YoloOptions(**options))


FAMILIES = {
    "neast": east(),
    "anytime": east(repeats=2, anytime=True, score_loss="focal"),
    "east": east(neck="u-merge", score_loss="balanced", box_loss="iou", decoder="lanms"),
    "fpn-aabb": east(neck="fpn", geometry="aabb"),
    "quad": east(geometry="quad", decoder="lanms"),
    "r-yolo": yolo(),
    "r-yolo-paper": yolo(anchors="paper", dense=False, depth=2, widths=(8, 16, 16, 16)),
    "upright-yolo": yolo(heads=3, upright=True, nms="rotated"),
}
UPRIGHT = "fpn-aabb", "upright-yolo"
every_family = pytest.mark.parametrize("name", FAMILIES)


def crop_of(polygons, size):
    """White words on black."""
    quads = np.array([to_quad(np.array(polygon.exterior.coords[:4])) for polygon in polygons])
    pixels = np.zeros((*size, 3), np.uint8)
    cv2.fillPoly(pixels, np.rint(quads).astype(np.int32), (255, 255, 255))
    return Crop(pixels, quads, np.zeros(len(quads), bool))


def perfect_maps(family, crop):
    targets = [x.numpy() for x in family.targets([crop])]
    if isinstance(family, East):
        label, shape = targets[0][0, ..., 0], targets[0][0, ..., 2:]
        shape = {
            "quad": shape / QUAD_UNIT,
            "rbox": np.dstack([np.log(shape[..., :4].clip(1e-3)), shape[..., 4]]),
            "aabb": np.log(shape[..., :4].clip(1e-3)),
        }[family.options.geometry]
        return [np.dstack([np.where(label > 0, 9, -9), shape])]
    maps = [np.full((*background.shape[1:], 7), -9.0) for background in targets[::2]]
    for head, rows in zip(maps, targets[1::2], strict=True):
        head[tuple(rows[:, PLACE][:, 1:].astype(int).T)] = np.pad(
            rows[:, CODE], [(0, 0), (0, 2)], constant_values=9
        )
    return maps


@every_family
def test_decoding_the_targets_gives_the_boxes_back(name):
    family, random = FAMILIES[name], np.random.default_rng(0)
    words = [box(50, 500, 950, 530)]
    for width, height, degrees in random.uniform((20, 16, -90), (300, 60, 90), (30, 3)):
        words.append(affinity.rotate(box(200, 200, 200 + width, 200 + height), degrees))
    for word in words:
        maps = perfect_maps(family, crop_of([word], (576, 1024)))
        (found,) = (Polygon(w.polygon) for w in decode_words(family.decoder, maps, np.ones(2)))
        truth = word.envelope if name in UPRIGHT else word
        assert found.intersection(truth).area / found.union(truth).area > 0.9
        assert found.exterior.is_ccw  # with y downward, that is clockwise


@every_family
def test_it_overfits_a_few_pictures_and_every_parameter_gets_a_gradient(name):
    torch.manual_seed(0)
    family, hardware, tilt = FAMILIES[name], find_hardware("cpu"), 0 if name in UPRIGHT else 20
    crops = [
        crop_of([affinity.rotate(box(20, 20, 90, 40), tilt), box(60, 90, 110, 110)], (128, 128)),
        crop_of([affinity.rotate(box(30, 60, 110, 76), -tilt)], (128, 128)),
    ]
    backbone = Backbone(BackboneChoice("pvanet", 8, weights="none"), family.strides, None)
    network = hardware.place(Network(backbone, family))
    batch = Batch(
        torch.from_numpy(np.stack([crop.pixels for crop in crops])), family.targets(crops)
    )
    steps = Learner(network, family.loss, Schedule(rate=1e-2), hardware).fit(
        lambda _: batch, Budget(100)
    )
    next(steps)
    assert [n for n, p in network.named_parameters() if p.grad is None or not p.grad.any()] == []
    list(steps)
    each = hardware.maps(network.eval(), batch.inputs)
    found = [decode_words(family.decoder, maps, np.ones(2)) for maps in each]
    truths = [[Word(quad) for quad in crop.quads] for crop in crops]
    assert best_threshold(truths, found)[1].f == 1


@every_family
@pytest.mark.parametrize(
    ("quads", "ignored"),
    [
        ([], []),
        ([[[0, 0], [64, 0], [64, 64], [0, 64]]], [True]),
        ([[[9, 9], [9, 9], [9, 9], [9, 9]]], [False]),
        ([[[9, 9], [40, 9], [40, 9], [9, 9]]], [False]),
        ([[[9, 9], [40, 9], [40, 30], [40, 30]]], [False]),
    ],
    ids=["no text", "only ###", "a point", "a line", "a repeated corner"],
)
def test_odd_labels_give_a_finite_loss_and_gradient(name, quads, ignored):
    family, quads = FAMILIES[name], np.array(quads, np.float32).reshape(-1, 4, 2)
    crop = Crop(np.zeros((64, 64, 3), np.uint8), quads, np.array(ignored, bool))
    features = [torch.randn(2, 4, 64 // stride, 64 // stride) for stride in family.strides[:2]]
    maps = family.build([4, 4])(features)
    loss = family.loss(maps, family.targets([crop, crop]))
    gradients = torch.autograd.grad(loss, maps)
    assert loss.isfinite() and all(gradient.isfinite().all() for gradient in gradients)
    assert any(gradient.any() for gradient in gradients) != any(ignored)


def test_an_early_exit_runs_only_the_repeats_before_it():
    detector, features = FAMILIES["anytime"].build([4]).eval(), [torch.randn(1, 4, 16, 16)]
    (late,) = detector(features)
    detector.exit, detector.neck.repeats[1].graph = 1, None  # which would now fail
    (early,) = detector(features)
    assert early.shape == late.shape and not torch.equal(early, late)
