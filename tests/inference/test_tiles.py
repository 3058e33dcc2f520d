import cv2
import numpy as np

from glyphnas.inference.tiles import tiled_maps


def test_stitched_maps_equal_the_whole_pictures():
    seen = []

    def network(pixels):
        seen.append(max(pixels.shape))
        blurred = cv2.blur(pixels, (41, 41))
        return [blurred[::4, ::4], blurred[::32, ::32, None]]

    pixels = np.random.default_rng(0).integers(0, 256, (1088, 2304, 3), np.uint8)
    stitched = tiled_maps(network, pixels, 32)
    assert max(seen) == 1152
    for ours, whole in zip(stitched, network(pixels), strict=True):
        np.testing.assert_array_equal(ours, whole)
