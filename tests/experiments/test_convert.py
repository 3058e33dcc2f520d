import json

import pytest
from PIL import Image

import glyphnas
from glyphnas.cli.convert import present
from glyphnas.errors import InputError


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    Image.new("L", (100, 50)).save(tmp_path / "data" / "a.png")
    curved = [[10, 10], [50, 5], [90, 10], [90, 30], [50, 25], [10, 30]]
    shapes = [
        {"label": "sign", "description": "Open", "points": curved},
        {"label": "###", "points": [[1.25, 2], [9, 8]], "shape_type": "rectangle"},
    ]
    (tmp_path / "data" / "a.json").write_text(json.dumps({"shapes": shapes}))
    return tmp_path / "data"


@pytest.mark.parametrize(
    ("to", "lost"),
    [
        ("coco", {}),
        ("labelme", {}),
        ("paddleocr", {"class": 1}),
        ("icdar2015", {"class": 1, "shape": 1, "fraction": 1}),
        ("yolo-obb", {"text": 1, "shape": 1}),
    ],
)
def test_a_conversion_says_what_it_cannot_carry(data, tmp_path, to, lost):
    outcome = glyphnas.convert(data, out=tmp_path / "copy", to=to)
    assert outcome.to_json()["lost"] == lost
    assert ("Nothing was lost" in present(outcome)) == (not lost)
    assert glyphnas.check(tmp_path / "copy").counts == outcome.counts


def test_a_conversion_leaves_its_source_alone(data):
    for out in (data, data / "copy"):
        with pytest.raises(InputError, match="--out"):
            glyphnas.convert(data, out=out, to="coco")
    assert sorted(path.name for path in data.iterdir()) == ["a.json", "a.png"]
