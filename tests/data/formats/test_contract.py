"""What every format does."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image
from shapely import affinity

from glyphnas.data.conversion import write_dataset
from glyphnas.data.dataset import Dataset, open_dataset
from glyphnas.data.formats import FORMATS, write_labels
from glyphnas.data.records import Sample, Word
from glyphnas.data.results import read_results
from glyphnas.errors import InputError

pytestmark = pytest.mark.parametrize("name", FORMATS)

TEXTS = ["word", "1,000", "end,", '"quoted"', 'a"b\\', "中 é", "#1", "", "2020", "=1+1", "a;b"]
PRECISION = {"icdar2015": 0.71, "icdar2017-mlt": 0.71, "icdar2013": 0.71, "msra-td500": 1.2}
WITHOUT_TEXT = ("msra-td500", "yolo-obb")


def random_word(generator, name):
    x, y, width, height = generator.uniform([0, 0, 8, 8], [300, 200, 90, 30])
    angle = 0 if name == "icdar2013" else generator.uniform(-180, 180)
    outline = affinity.rotate(shapely.box(x, y, x + width, y + height), angle).exterior
    ignored = generator.random() < 0.2
    text = "" if ignored else str(generator.choice(TEXTS))
    return Word(np.array(outline.coords[:4]), text, ignored)


def random_samples(folder, name, seed=0, names=("a", "b é.1", "x/c", "y/c")):
    generator = np.random.default_rng(seed)
    samples = []
    for index, stem in enumerate(names):
        picture = folder / f"{stem}.png"
        picture.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (320, 240), index).save(picture)
        words = tuple(random_word(generator, name) for _ in range(index * 2 % 7))
        samples.append(Sample(stem, words, picture))
    return tuple(samples)


def write(folder, name, **splits):
    write_dataset(Dataset(folder, "", splits), FORMATS[name], folder, lambda done: None)
    return folder


def assert_same_places(words, twins, name):
    for word, twin in zip(words, twins, strict=True):
        distances = np.linalg.norm(word.polygon[:, None] - twin.polygon, axis=2)
        assert distances.min(axis=1).max() <= PRECISION.get(name, 0.01)


def assert_same(samples, copies, name):
    assert [copy.name for copy in copies] == [sample.name for sample in samples]
    for sample, copy in zip(samples, copies, strict=True):
        assert copy.digest == sample.digest
        assert_same_places(sample.words, copy.words, name)
        assert [w.ignored for w in copy.words] == [w.ignored for w in sample.words]
        if name not in WITHOUT_TEXT:
            assert [w.text for w in copy.words] == [w.text for w in sample.words]


@pytest.mark.parametrize("seed", range(8))
def test_any_labels_survive_a_round_trip(tmp_path, name, seed):
    splits = {
        split: random_samples(tmp_path / split, name, 3 * seed + offset)
        for offset, split in enumerate(["train", "validation", "test"])
    }
    copy = open_dataset(write(tmp_path / "set", name, **splits))
    assert copy.format == name
    for split, samples in splits.items():
        assert_same(samples, copy.splits[split], name)


def test_a_zip_reads_like_its_folder(tmp_path, name):
    samples = random_samples(tmp_path / "pictures", name)
    archive = shutil.make_archive(
        tmp_path / "z", "zip", write(tmp_path / "set", name, test=samples)
    )
    assert_same(samples, open_dataset(archive).test, name)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_like_clean_ones(tmp_path, name, encoding):
    samples = random_samples(tmp_path / "pictures", name)
    for path in write(tmp_path / "set", name, test=samples).rglob("*.*"):
        if path.is_file() and path.suffix != ".png":
            text = path.read_text("utf-8").replace("\n", "\r\n") + "\r\n\r\n"
            path.write_bytes(text.encode(encoding))
    assert_same(samples, open_dataset(tmp_path / "set").test, name)


def test_a_label_without_its_picture_is_an_error(tmp_path, name):
    folder = write(tmp_path / "set", name, test=random_samples(tmp_path / "pictures", name))
    next(folder.rglob("a.png")).unlink()
    with pytest.raises(InputError, match="found no picture"):
        open_dataset(folder)


@pytest.mark.parametrize("orientation", [2, 3, 6, 7, 8])
def test_labels_land_on_their_words_under_exif(tmp_path, name, orientation):
    image, exif = Image.new("L", (96, 64)), Image.Exif()
    image.paste(255, (8, 8, 40, 24))
    exif[274] = orientation
    image.save(tmp_path / "a.jpg", exif=exif)
    word = Word(np.array([[8.0, 8], [40, 8], [40, 24], [8, 24]]))
    stored = Sample("a", (word,), tmp_path / "a.jpg", upright=False)
    (copy,) = open_dataset(write(tmp_path / "set", name, test=[stored])).test
    left, top, right, bottom = np.rint(shapely.Polygon(copy.words[0].polygon).bounds).astype(int)
    assert copy.pixels()[top:bottom, left:right].mean() > 250
    assert copy.words_are_upright == (name not in ("icdar2017-mlt", "msra-td500", "mmocr"))


def test_results_read_back_for_their_own_pictures(tmp_path, name):
    truths = random_samples(tmp_path / "pictures", name)
    found = [
        replace(truth, words=tuple(Word(word.polygon, score=0.25) for word in truth.words))
        for truth in truths
    ]
    write_labels(FORMATS[name], tmp_path / "out", {"": found}, results=True)
    answers = read_results(tmp_path / "out", Dataset(tmp_path, "json", {"": truths}), truths, "all")
    for sample, answer in zip(found, answers, strict=True):
        assert_same_places(sample.words, answer, name)
    assert answers[1][0].score == (
        None if name in ("icdar2015", "icdar2013", "msra-td500") else 0.25
    )
