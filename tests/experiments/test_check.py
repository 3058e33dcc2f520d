import pytest
from PIL import Image

import glyphnas
from glyphnas.cli.check import present


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("msra-td500-sample", (19, 61, 3)),
        ("formats/mmocr", (10, 82, 61)),
        ("formats/coco", (10, 82, 61)),
        ("formats/labelme", (10, 82, 61)),
        ("formats/paddleocr", (2, 55, 0)),
        ("formats/yolo-obb", (1, 2, 0)),
    ],
)
def test_exports_of_real_tools_are_counted(shared_data, folder, expected):
    found = glyphnas.check(shared_data / folder).to_json()
    assert (found["images"], found["boxes"], found["ignored"]) == expected


def test_each_fault_is_counted_with_its_file_and_line(tmp_path):
    faults = {
        "no area": "5,5,9,5,9,5,5,5",
        "repeated corner": "0,0,9,0,9,0,0,9",
        "outside the picture": "10,0,40,0,40,9,10,9",
        "bow-tie": "1,1,9,5,9,1,1,5",
        "unreadable label": "1,2,3,<i>",
    }
    data = tmp_path / "data"
    for split, label in [("train", "\n".join(faults.values())), ("test", "")]:
        (data / split).mkdir(parents=True)
        Image.new("L", (20, 10)).save(data / split / "a.png")
        (data / split / "gt_a.txt").write_text(label)
    for name in ("b.png", "gt_b.txt", "c.png", "gt_d.txt"):
        (data / "test" / name).touch()
    outcome = glyphnas.check(data, out=tmp_path / "report")
    others = ["picture in two splits", "unusable picture", "no labels", "picture not found"]
    assert outcome.fault_counts == dict.fromkeys([*faults, *others], 1)
    messages = {fault.kind: fault.message for fault in outcome.faults}
    for line, kind in enumerate(faults, start=1):
        assert f"gt_a.txt, line {line}:" in messages[kind]
        assert messages[kind] in present(outcome)
    assert "&lt;i&gt;" in (tmp_path / "report" / "report.html").read_text()
    assert all((tmp_path / "report" / name).exists() for name in ("shapes.png", "sheet.jpg"))
