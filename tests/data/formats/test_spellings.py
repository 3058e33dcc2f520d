"""Files as benchmarks, tools and spreadsheets write them."""

import json

import pytest

from glyphnas.data.dataset import open_dataset
from glyphnas.errors import InputError

BOX = [[10, 10], [90, 10], [90, 30], [10, 30]]
FLAT = [value for corner in BOX for value in corner]
N = "10,10,90,10,90,30,10,30"


def spelt(separator):
    return N.replace(",", separator)


def labelme(**shape):
    return json.dumps({"shapes": [{"label": "a", **shape}], "imagePath": "C:\\old\\b.jpg"})


def coco(**annotation):
    images = [{"id": 7, "file_name": "a.jpg"}]
    return json.dumps({"images": images, "annotations": [{"image_id": 7, **annotation}]})


def read(folder, name, text, **options):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    (sample,) = open_dataset(folder, need_pictures=False, **options).samples
    return sample.words


@pytest.mark.parametrize(
    ("name", "text", "expected"),  # None for an ignored word
    [
        ("gt_a.txt", f"{N},1,000", ["1,000"]),
        ("gt_a.txt", f"{N}\r{N},#5\r{N},###\r\r", ["", "#5", None]),
        ("gt_a.txt", "10,10,10,30,90,30,90,10,back", ["back"]),
        ("gt_a.txt", "10,10,90,30,90,10,10,30,bow-tie", ["bow-tie"]),
        ("gt_a.txt", "", []),
        ("gt_a.txt", f"{N},a,b\n{N},###,\n{N},c,\n,,,,,,,,,", ["a,b", None, "c"]),
        ("gt_a.txt", f'{N},"1,000"\n{N},"###"', ["1,000", None]),
        ("gt_a.txt", f'"{N},###"', [None]),
        ("gt_a.csv", f"sep=;\nx1;y1;x2;y2;x3;y3;x4;y4;text\n{spelt(',0;')};###", [None]),
        ("a.txt", spelt("\t") + "\ttwo words", ["two words"]),
        ("a.txt", spelt(" ") + " two words", ["two words"]),
        ("gt_a.txt", f"{N},Latin,###\n{N},Arabic,a,b", [None, "a,b"]),
        ("gt_a.txt", f'{N},Latin,"###"\n{N},"Latin","a"\n{N},Latin,"b,c"', [None, "a", "b,c"]),
        ("gt_a.txt", f"# a comment\n{N},1,000,\n{N},a,", ["1,000", "a"]),
        ("gt_a.txt", f"{N},Chinese", ["Chinese"]),
        ("gt_a.txt", '10 10 90 30 "say \\"a\\", b"', ['say "a", b']),
        ("gt_a.txt", '10,10,90,30," ""a"""', ["a"]),
        ("a.gt", "0 1 10 10 80 20 0.000000", [None]),
        ("a.gt", "0;0;10;10;80;20;0,000000", [""]),
        ("Label.txt", f'a b.jpg\t[{{"points": {BOX}, "difficult": true}}]\na b.jpg\t[]', [None]),
        ("Label.txt", f'a.jpg\t"[{{""points"": {BOX}, ""transcription"": ""a""}}]"', ["a"]),
        ("a.json", labelme(points=[[90, 30], [10, 10]], shape_type="rectangle"), ["a"]),
        ("a.json", labelme(points=BOX, shape_type="rectangle", description="b"), ["b"]),
        ("a.json", labelme(points=[[1, 2]], shape_type="point"), []),
        ("a.json", coco(segmentation=[FLAT], iscrowd=1), [None]),
        ("a.json", coco(segmentation={"counts": "x"}, bbox=[10, 10, 80, 20]), [""]),
    ],
)
def test_a_spelling_reads_as_the_plain_box(tmp_path, name, text, expected):
    words = read(tmp_path, name, text)
    assert [None if word.ignored else word.text for word in words] == expected
    assert all(word.polygon.tolist() == BOX for word in words)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("gt_a.txt", f"{N}\n\n1,2,3,4,5,6,7,x", "gt_a.txt, line 3: expected 8 numbers, found 7"),
        ("gt_a.txt", "1,2,3,4,5,6,7,nan", "line 1: the corner"),
        ("gt_a.txt", f"{N},{N}", "12 or more"),
        ("gt_a.txt", f"{spelt(';')}\n1.234;1;2;3;4;5;6;7;a", "line 2.*thousands or a fraction"),
        ("gt_a.txt", f"x1,x2,x3,x4,y1,y2,y3,y4\n{N}", "line 1: expected 8 numbers"),
        ("gt_a.txt", f"{N},café".encode("cp1252"), "line 1: not UTF-8"),
        ("gt_a.txt", f"{N}\n" * 20_001, "more than 20,000 boxes"),
        ("gt_a.txt", f"{N}\n#N/A,2,3,4,5,6,7,8", "line 2: expected 8 numbers"),
        ("gt_a.txt", f"{N},Thai,###", "--format icdar2017-mlt"),
        ("a.gt", "0 0 10 10 80 20 45", "radians"),
        ("a.txt", "0 0.5 0.5 0.2 0.1", "upright YOLO"),
        ("a.txt", f"0 {spelt(' ')}", "shares"),
        ("a.json", labelme(points=BOX)[:-9], "not valid JSON"),
        ("a.json", labelme(), "shape 1: expected a key 'points'"),
        ("a.json", coco(bbox=[1, 2, 3, 4], image_id=8), "annotation 1: no image has"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_fault_is_named_with_its_place(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, text)


def test_two_formats_ask_for_a_choice(tmp_path):
    (tmp_path / "gt_a.txt").write_text(f"{N},line")
    with pytest.raises(InputError, match=r"labelme.*icdar2015.*--format"):
        read(tmp_path, "a.json", labelme(points=BOX))
    assert read(tmp_path, "a.json", labelme(points=BOX), format="icdar2015")[0].text == "line"


def test_a_faulty_file_among_good_ones_is_not_taken_for_another_format(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(N)
    with pytest.raises(InputError, match=r"c\.txt, line 1: expected 8 numbers, found 4"):
        read(tmp_path, "c.txt", "1,2,3,4,word")
