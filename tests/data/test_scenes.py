import numpy as np
import pytest
from shapely import Polygon, box, union_all

import glyphnas
from glyphnas.data.dataset import open_dataset
from glyphnas.data.scenes import HEIGHT, WIDTH, draw_scene


def test_words_lie_inside_the_scene_and_apart():
    for seed in range(20):
        pixels, words = draw_scene(np.random.default_rng(seed))
        polygons = [Polygon(word.polygon) for word in words]
        assert pixels.shape == (HEIGHT, WIDTH, 3)
        assert box(0, 0, WIDTH, HEIGHT).covers(union_all(polygons))
        assert union_all(polygons).area == pytest.approx(sum(p.area for p in polygons))


def test_a_drawn_set_reads_back_and_shares_no_scene_between_splits(tmp_path):
    drawn = glyphnas.synth(out=tmp_path / "set", train=5, test=3)
    dataset = open_dataset(tmp_path / "set")
    assert (len(dataset.train) + len(dataset.validation), len(dataset.test)) == (5, 3)
    assert sum(len(sample.words) for sample in dataset.samples) == drawn.boxes
    assert len({sample.digest for sample in dataset.samples}) == 8
    with pytest.raises(glyphnas.InputError, match="not an empty folder"):
        glyphnas.synth(out=tmp_path / "set")
