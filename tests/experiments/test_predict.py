import shutil

import numpy as np
import pytest
from PIL import Image

import glyphnas
from glyphnas import InputError
from glyphnas.data.dataset import open_dataset
from glyphnas.data.records import Word
from glyphnas.evaluation.icdar2015 import score
from glyphnas.inference.cutouts import upright_crop


@pytest.fixture(scope="module")
def detector(model):
    return glyphnas.load(model)


def corners(words):
    return [word.polygon.tolist() for word in words]


@pytest.mark.parametrize("format", ["icdar2015", "json", "labelme"])
def test_written_results_score_as_the_model_does(scenes, model, tmp_path, format):
    found = glyphnas.predict(model, scenes / "test", out=tmp_path, format=format, draw=True)
    direct = glyphnas.evaluate(scenes, model).to_json()
    assert glyphnas.evaluate(scenes, tmp_path).to_json()["f"] == pytest.approx(
        direct["f"], abs=0.03
    )
    assert found.images == len(list(tmp_path.glob("drawn/*.jpg"))) == 6


def test_each_box_gets_a_crop_and_a_second_run_ignores_them(scenes, model, tmp_path):
    shutil.copy(scenes / "test" / "img_1.jpg", tmp_path)
    for _ in range(2):
        found = glyphnas.predict(model, tmp_path, out=tmp_path / "found", crops=True, draw=True)
        assert found.images == 1
        assert found.boxes == len(list(tmp_path.glob("found/crops/img_1/*.png"))) > 0


def test_corrected_results_are_not_overwritten_unless_asked(scenes, model, tmp_path):
    (result := tmp_path / "res_img_1.txt").write_text("mine")
    with pytest.raises(InputError, match=r"res_img_1\.txt: exists"):
        glyphnas.predict(model, scenes / "test", out=tmp_path)
    assert list(tmp_path.iterdir()) == [result] and result.read_text() == "mine"
    glyphnas.predict(model, scenes / "test", out=tmp_path, overwrite=True)
    assert result.read_text() != "mine"


def test_an_unreadable_picture_is_named_and_the_others_are_done(scenes, model, tmp_path):
    (tmp_path / "broken.jpg").write_text("not a picture")
    pictures = [tmp_path / "broken.jpg", scenes / "test" / "img_1.jpg"]
    with pytest.raises(InputError, match=r"broken\.jpg"):
        glyphnas.predict(model, pictures, out=tmp_path / "found")
    assert (tmp_path / "found" / "res_img_1.txt").read_text()


def test_every_kind_of_picture_gives_the_same_words(scenes, detector):
    path = scenes / "test" / "img_1.jpg"
    image, expected = Image.open(path), corners(detector(path))
    assert expected
    for picture in (str(path), path.read_bytes(), image, np.asarray(image.convert("RGBA"))):
        assert corners(detector(picture)) == expected
    with pytest.raises(InputError, match="float64"):
        detector(np.zeros((9, 9, 3)))


def test_a_list_gives_each_pictures_words_and_crops_follow_them(scenes, detector):
    paths = sorted((scenes / "test").glob("*.jpg"))
    assert list(map(corners, detector(paths))) == [corners(detector(path)) for path in paths]
    assert len(detector.crops(paths[0])) == len(detector(paths[0])) and detector([]) == []


def test_small_words_of_a_very_large_picture_are_found_in_tiles(scenes, model, detector):
    sample = open_dataset(scenes).test[0]
    large = np.full((1700, 2200, 3), 120, np.uint8)
    large[800:1248, 700:1340] = sample.pixels()  # across the tiles' edges
    truths = [Word(word.polygon + np.array([700, 800])) for word in sample.words]
    alone = score([sample.words], [detector(sample.pixels())]).f
    assert score([truths], [detector(large)]).f > alone - 0.2
    assert score([truths], [glyphnas.load(model, tiles=False)(large)]).f < alone - 0.3


def test_boxes_are_in_the_upright_picture(scenes, detector, tmp_path):
    image, exif = Image.open(scenes / "test" / "img_1.jpg"), Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    assert corners(detector(tmp_path / "turned.png")) == corners(detector(image))


def test_boxes_are_in_the_pixels_of_a_large_picture(scenes, detector):
    image = Image.open(scenes / "test" / "img_1.jpg")
    large = detector(image.resize((4 * image.width, 4 * image.height)))
    centres = np.array([word.polygon.mean(axis=0) for word in large])
    assert np.abs(centres - 4 * detector(image)[0].polygon.mean(axis=0)).max(axis=1).min() < 12


@pytest.mark.parametrize("shape", [(1, 1), (9000, 20), (20, 9000), (1, 1_000_000)])
def test_extreme_shapes_get_an_answer(detector, shape):
    assert detector(np.full((*shape, 3), 120, np.uint8)) == []


def test_a_crop_is_the_word_turned_upright():
    pixels = np.random.default_rng(0).integers(0, 256, (50, 40, 3), np.uint8)
    downward = Word(np.array([[30.0, 5], [30, 45], [20, 45], [20, 5]]))
    np.testing.assert_array_equal(upright_crop(pixels, downward), np.rot90(pixels[5:45, 20:30]))
