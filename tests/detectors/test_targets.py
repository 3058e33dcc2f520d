import numpy as np
import pytest
from shapely import Polygon, affinity, box

from glyphnas.data.augmentation import Crop
from glyphnas.detectors.east.targets import east_targets, shrunk
from glyphnas.geometry.quads import to_quad
from glyphnas.inference.decoding import decode_words
from glyphnas.inference.east import EastDecoder


def targets_of(corners, size=(1024, 1024)):
    crop = Crop(np.zeros((*size, 3), np.uint8), to_quad(np.array(corners))[None], np.array([False]))
    return east_targets([crop], 4)[0].numpy()


def perfect_maps(targets):
    logits = np.where(targets[..., :1] > 0, 9, -9)
    return np.dstack([logits, np.log(targets[..., 2:6].clip(1e-3)), targets[..., 6]])


def decode(maps):
    return decode_words(EastDecoder(4), [maps], np.ones(2))


def iou(word, polygon):
    found = Polygon(word.polygon)
    return found.intersection(polygon).area / found.union(polygon).area


def test_each_edge_moves_in_by_three_tenths_of_the_shorter_side():
    core = shrunk(np.array([[0, 0], [100, 0], [100, 20], [0, 20]], np.float32))
    np.testing.assert_allclose(core, [[6, 6], [94, 6], [94, 14], [6, 14]])


def test_a_long_line_is_one_box_even_if_no_cell_sees_both_ends_or_its_angle():
    truth = box(50, 100, 950, 130)
    maps = perfect_maps(targets_of(truth.exterior.coords[:4]))
    maps[..., 1:5] = maps[..., 1:5].clip(max=np.log(80))
    maps[..., 5] += np.radians(3)
    (word,) = decode(maps)
    assert iou(word, truth) > 0.9


def test_cells_that_read_a_box_a_quarter_turn_apart_agree():
    truth = affinity.rotate(box(100, 100, 260, 130), 44)
    maps = perfect_maps(targets_of(truth.exterior.coords[:4]))
    maps[::2, :, 1:5] = np.roll(maps[::2, :, 1:5], 1, axis=-1)
    maps[::2, :, 5] -= np.pi / 2
    assert iou(decode(maps)[0], truth) > 0.99


@pytest.mark.parametrize("order", [[3, 2, 1, 0], [2, 3, 0, 1], [0, 2, 1, 3]])
def test_the_order_of_the_corners_changes_no_target(order):
    corners = np.array([[10, 10], [90, 12], [91, 30], [10, 33]])
    np.testing.assert_array_equal(targets_of(corners[order]), targets_of(corners))
