import json
import shutil
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import glyphnas
from glyphnas.cli.evaluate import present
from glyphnas.data.records import Word
from glyphnas.errors import InputError

WORD, ELSEWHERE = "10,10,90,10,90,30,10,30", "10,50,90,50,90,70,10,70"


def folder(path, **files):
    path.mkdir()
    for name, text in files.items():
        (path / f"{name}.txt").write_text(text)
    return path


@pytest.fixture
def truth(tmp_path):
    return folder(tmp_path / "truth", gt_a=f"{WORD},a", **{"gt_=<b>": f"{WORD},b"})


def test_pixellink_scores_as_the_official_script_has_it(shared_data):
    found = shared_data / "results" / "icdar2015-pixellink"
    result = glyphnas.evaluate(shared_data / "icdar2015", found).to_json()
    assert (result["matched"], result["detections"], result["truths"]) == (1696, 2046, 2077)
    assert result["f"] == pytest.approx(0.822702, abs=5e-7)


def test_icdar2013_is_scored_as_the_official_deteval_has_it(shared_data):
    found = shared_data / "results" / "icdar2013-lisaflyz"
    score = glyphnas.evaluate(shared_data / "icdar2013-labels", found).score
    expected = 0.719395, 0.547032, 0.621484
    assert (score.precision, score.recall, score.f) == pytest.approx(expected, abs=5e-7)


def test_a_missing_result_file_means_no_detections(truth, tmp_path):
    outcome = glyphnas.evaluate(truth, folder(tmp_path / "found", res_a=WORD))
    assert (outcome.score.precision, outcome.score.recall, outcome.unanswered) == (1, 0.5, 1)
    assert "0.666667" in present(outcome)


@pytest.mark.parametrize("names", [["res_z"], ["res_a", "res_z"]])
def test_results_that_match_no_truth_are_an_error(truth, tmp_path, names):
    with pytest.raises(InputError, match="no truth is named z"):
        glyphnas.evaluate(truth, folder(tmp_path / "found", **dict.fromkeys(names, WORD)))


def test_a_coco_list_of_results_is_paired_by_image_id(tmp_path):
    box = {"image_id": 7, "bbox": [1, 2, 30, 10]}
    truths = {"images": [{"id": 7, "file_name": "a.jpg"}], "annotations": [box]}
    (tmp_path / "truth.json").write_text(json.dumps(truths))
    (tmp_path / "found.json").write_text(json.dumps([{**box, "score": 0.9}]))
    assert glyphnas.evaluate(tmp_path / "truth.json", tmp_path / "found.json").to_json()["ap"] == 1


def test_the_report_and_the_submission(truth, tmp_path):
    found = folder(tmp_path / "found", res_a=f"{WORD},0.9\n{ELSEWHERE},0.2")
    out, submission = tmp_path / "report", tmp_path / "submit.zip"
    for _ in range(2):  # our own earlier files may be replaced
        outcome = glyphnas.evaluate(truth, found, threshold=0.5, out=out, submission=submission)
    assert (outcome.score.detections, outcome.curve.average_precision) == (1, 0.5)
    assert (out / "curve.png").exists() and (out / "worst_01.jpg").exists()
    assert "=&lt;b&gt;: 1 missed" in (out / "report.html").read_text()
    assert "'=<b>,1,0,1,0" in (out / "pictures.csv").read_text()
    with zipfile.ZipFile(submission) as archive:
        assert archive.read("res_a.txt").decode() == f"{WORD}\r\n"
        assert archive.read("res_=<b>.txt") == b""


def test_other_files_are_never_overwritten(truth, tmp_path):
    found, mine = folder(tmp_path / "found", res_a=WORD), folder(tmp_path / "mine", a="keep")
    for option in ({"out": mine}, {"submission": mine / "a.txt"}):
        with pytest.raises(InputError, match="already"):
            glyphnas.evaluate(truth, found, **option)
    assert [path.read_text() for path in mine.iterdir()] == ["keep"]


def test_a_model_is_scored_at_its_own_threshold_and_not_at_the_best(tmp_path, monkeypatch):
    data = folder(tmp_path / "data", gt_a=f"{WORD}\n{ELSEWHERE}")
    Image.new("L", (100, 80)).save(data / "a.png")
    found = [
        Word(np.array(line.split(","), dtype=float).reshape(4, 2), score=score)
        for line, score in [(WORD, 0.9), (ELSEWHERE, 0.3)]
    ]
    detector = SimpleNamespace(threshold=0.6, learned=(), candidates=lambda pixels: found)
    monkeypatch.setattr("glyphnas.experiments.load.load", lambda path, device: detector)
    (folder(tmp_path / "model") / "model.json").touch()
    result = glyphnas.evaluate(data, tmp_path / "model").to_json()
    assert (result["threshold"], result["recall"], result["ap"]) == (0.6, 0.5, 1)


@pytest.mark.parametrize("file", ["", "model.onnx"])
def test_a_model_is_not_scored_on_the_pictures_that_it_learned_from(scenes, model, tmp_path, file):
    learned, new = (
        shutil.copytree(scenes / s, tmp_path / n) for s, n in (("train", "a"), ("test", "b"))
    )
    held_out = json.loads((model / "model.json").read_text())["training"]["validation"]["images"]
    for split in (None, "test"):
        known, unknown = (glyphnas.evaluate(f, model / file, split=split) for f in (learned, new))
        assert (known.split, len(known.pictures)) == ("validation", held_out)
        assert (unknown.split, len(unknown.pictures)) == ("all", 6)
