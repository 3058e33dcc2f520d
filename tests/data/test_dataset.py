import base64
import json
import zipfile

import pytest
from PIL import Image

from glyphnas.data import limits
from glyphnas.data.dataset import open_dataset
from glyphnas.errors import InputError

LINE = "1,1,9,1,9,5,1,5,a"


def add(folder, name, shade=0, label=LINE):
    folder.mkdir(parents=True, exist_ok=True)
    Image.new("L", (20, 10), shade).save(folder / f"{name}.png")
    if label is not None:
        (folder / f"{name}.txt").write_text(label)


def names(samples):
    return {sample.name for sample in samples}


@pytest.mark.parametrize(
    ("folder", "splits"),
    [
        ("icdar2015", {"train": (1000, 11886, 7418), "test": (500, 5230, 3153)}),
        ("icdar2013-labels", {"train": (229, 849, 0), "test": (233, 1095, 0)}),
    ],
)
def test_benchmarks_have_their_published_splits(shared_data, folder, splits):
    dataset = open_dataset(shared_data / folder, need_pictures=False)
    for split, expected in splits.items():
        ignored = [word.ignored for sample in dataset.splits[split] for word in sample.words]
        assert (len(dataset.splits[split]), len(ignored), sum(ignored)) == expected


def test_adding_pictures_moves_none_and_copies_stay_together(tmp_path):
    for shade in range(100):
        add(tmp_path, str(shade), shade)
    before = names(open_dataset(tmp_path).validation)
    for shade in range(150):
        add(tmp_path, f"more {shade}", shade)
    after = names(open_dataset(tmp_path).validation)
    assert 3 <= len(before) <= 20
    assert {name for name in after if name.isdigit()} == before
    assert {f"more {shade}" for shade in range(100)} & after == {f"more {n}" for n in before}


def test_two_pictures_give_one_to_each_side(tmp_path):
    add(tmp_path, "a", 1)
    add(tmp_path, "b", 2)
    dataset = open_dataset(tmp_path)
    assert (len(dataset.train), len(dataset.validation)) == (1, 1)


def test_an_unlabelled_picture_is_left_out_but_an_empty_label_is_a_negative(tmp_path):
    add(tmp_path, "words")
    add(tmp_path, "none", label="")
    add(tmp_path, "unknown", label=None)
    (tmp_path / "README.txt").write_text("2 pictures, 1 word")
    dataset = open_dataset(tmp_path)
    assert names(dataset.samples) == {"words", "none"}
    assert dataset.unlabelled == (str(tmp_path / "unknown.png"),)


def test_a_label_never_borrows_the_picture_of_another_split(tmp_path):
    add(tmp_path / "train", "a")
    add(tmp_path / "test", "a")
    (tmp_path / "train" / "a.png").unlink()
    with pytest.raises(InputError, match=r"train/a\.txt: found no picture"):
        open_dataset(tmp_path)


def test_an_empty_folder_says_what_was_expected(tmp_path):
    with pytest.raises(InputError, match="found no labels; expected"):
        open_dataset(tmp_path)


def test_data_yaml_gives_splits_and_classes_to_choose_from(tmp_path):
    for part in ("one", "two"):
        add(tmp_path / "images" / part, part, label=None)
        (tmp_path / "labels" / part).mkdir(parents=True)
        label = "0 0 0 1 0 1 1 0 1\n1 -0.05 0 0.5 0 0.5 0.5 0 0.5"
        (tmp_path / "labels" / part / f"{part}.txt").write_text(label)
    (tmp_path / "held.txt").write_text("/elsewhere/images/two/two.png")
    (tmp_path / "data.yaml").write_text("train: ../images/one\nval: held.txt\nnames: [car, plate]")
    dataset = open_dataset(tmp_path, classes=["plate"])
    assert (names(dataset.train), names(dataset.validation)) == ({"one"}, {"two"})
    assert [w.polygon.tolist() for w in dataset.train[0].words] == [
        [[-1, 0], [10, 0], [10, 5], [0, 5]]
    ]
    with pytest.raises(InputError, match="'sign'; its classes: car, plate"):
        open_dataset(tmp_path, classes=["sign"])


def test_labelme_uses_its_embedded_picture_over_a_stale_path(tmp_path):
    add(tmp_path, "inner", 77, label=None)
    add(tmp_path / "set", "other", 5, label=None)
    embedded = base64.b64encode((tmp_path / "inner.png").read_bytes()).decode()
    document = {"shapes": [], "imagePath": "other.png", "imageData": embedded}
    (tmp_path / "set" / "a.json").write_text(json.dumps(document))
    assert open_dataset(tmp_path / "set").train[0].pixels().max() == 77


def test_labels_for_a_picture_of_another_size_are_refused(tmp_path):
    add(tmp_path, "a", label=None)
    (tmp_path / "a.json").write_text('{"shapes": [], "imageWidth": 40, "imageHeight": 20}')
    with pytest.raises(InputError, match=r"40×20, but .* has 20×10"):
        open_dataset(tmp_path)


def test_a_folder_of_zips_reads_as_it_was_downloaded(tmp_path):
    add(tmp_path, "a", 9)
    (tmp_path / "set").mkdir()
    for archive, file in [("ch4_test_images", "a.png"), ("Test_GT", "a.txt")]:
        with zipfile.ZipFile(tmp_path / "set" / f"{archive}.zip", "w") as out:
            out.write(tmp_path / file, file)
    assert open_dataset(tmp_path / "set").test[0].pixels().max() == 9


@pytest.mark.parametrize(
    ("member", "message"), [("../a.txt", "points outside"), ("a.txt", "unpacks to 1,700 bytes")]
)
def test_a_zip_that_escapes_or_swells_is_refused(tmp_path, monkeypatch, member, message):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr(member, LINE * (100 if member == "a.txt" else 1))
    with pytest.raises(InputError, match=message):
        open_dataset(tmp_path / "set.zip")
