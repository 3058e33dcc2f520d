import cv2
import numpy as np
import pytest
from shapely import Polygon

from glyphnas.data.augmentation import Cropping
from glyphnas.data.crops import CropStream
from glyphnas.data.pictures import write_picture
from glyphnas.data.records import Sample, Word
from glyphnas.data.sizing import Sizing, fit_cropping, fit_sizing, rescale


def white_word(folder, name, size, left, top, right, bottom):
    pixels = np.zeros((size[1], size[0], 3), np.uint8)
    pixels[top:bottom, left:right] = 255
    write_picture(folder / f"{name}.png", pixels)
    corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)
    return Sample(name=name, words=(Word(corners),), picture=folder / f"{name}.png")


@pytest.mark.parametrize("right", [280, 900])
def test_a_word_is_whole_and_under_its_label_in_every_crop(tmp_path, right):
    sample = white_word(tmp_path, "a", (1000, 600), 200, 300, right, 340)
    cropping = Cropping(
        width=256, height=128, around_word=1, colour=0, flips=0.5, quarter_turns=0.5
    )
    for crop in CropStream([sample], Sizing(600, 1), cropping, seed=0).take(0, 30):
        assert crop.ignored.tolist() == [False]
        assert Polygon(crop.quads[0]).exterior.is_ccw  # with y downward, that is clockwise
        white = cv2.moments((crop.pixels[..., 0] > 160).astype(np.uint8))
        centre = np.array([white["m10"], white["m01"]]) / white["m00"] + 0.5
        np.testing.assert_allclose(centre, crop.quads[0].mean(axis=0), atol=1.5)


def test_a_word_that_the_edge_cuts_is_ignored(tmp_path):
    sample = white_word(tmp_path, "a", (400, 400), 10, 10, 390, 390)
    crops = CropStream([sample], Sizing(400, 1), Cropping(64, 64, around_word=0), 0).take(0, 10)
    assert all(crop.ignored.tolist() == [True] for crop in crops)


def test_a_crop_does_not_depend_on_what_was_taken_before(tmp_path):
    samples = [white_word(tmp_path, str(i), (300, 200), 10 * i, 50, 200, 80) for i in range(6)]
    used, fresh = (
        CropStream(order, Sizing(245, 1), Cropping(128, 128), 7, window=2, crops_a_picture=4)
        for order in (samples, samples[::-1])
    )
    for start in range(0, 40, 4):
        used.take(start, 4)
    for ours, theirs in zip(used.take(40, 4), fresh.take(40, 4), strict=True):
        np.testing.assert_array_equal(ours.pixels, theirs.pixels)


def test_large_words_are_scaled_down_to_the_wanted_height(tmp_path):
    sample = white_word(tmp_path, "a", (1600, 900), 100, 100, 900, 196)
    factor = fit_sizing([sample], word_height=24).factor(*sample.size)
    pixels, factors = rescale(sample.pixels(), factor)
    assert (pixels.shape, factors.tolist()) == ((225, 400, 3), [0.25, 0.25])


def test_a_mosaic_has_four_words_each_under_its_label(tmp_path):
    sample = white_word(tmp_path, "a", (600, 600), 280, 290, 330, 310)
    cropping = Cropping(256, 256, around_word=1, colour=0, noise=5, mosaic=1)
    for crop in CropStream([sample], Sizing(600, 1), cropping, seed=0).take(0, 10):
        x, y = crop.quads.mean(axis=1).astype(int).T
        assert len(x) == 4 and (crop.pixels[y, x] > 200).all()


def test_crops_grow_to_hold_long_lines():
    words, lines = np.array([[80.0, 24, 0]]), np.array([[480.0, 24, 0]])
    assert fit_cropping(Cropping(), words, 64) == Cropping(256, 128)
    assert fit_cropping(Cropping(), lines, 64) == Cropping(640, 128)
    assert fit_cropping(Cropping(500, 500), lines, 64) == Cropping(512, 512)
