import csv
import json
from dataclasses import replace

import pytest

import glyphnas
from glyphnas import InputError
from glyphnas.experiments.settings.compare import CompareSettings
from glyphnas.experiments.study import load_study
from glyphnas.search_space.documents import architecture_to_json, load_architecture

STUDY = """
models:
  "=50% <b>|_ & co": {recipe: &small {batch: 4, backbone: {deepest: 8}}, paper: 0.87}
  the same: {arch: nas-fpn, recipe: *small}
  hardly trained:
    model: east
    recipe: {batch: 1, backbone: {deepest: 8}, schedule: {rate: 0, backbone_rate: 0}}
claims:
  - ["=50% <b>|_ & co", hardly trained]
  - ["=50% <b>|_ & co", the same]
"""


@pytest.fixture(scope="module")
def compared(scenes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    (folder / "study.yaml").write_text(STUDY)
    options = {"out": folder / "out", "study": folder / "study.yaml", "steps": 60}
    return glyphnas.compare(scenes, **options), options


def test_models_train_on_ray_and_are_scored_as_evaluate_scores_them(scenes, compared):
    outcome, _ = compared
    first, _, weak = outcome.to_json()["models"]
    folders = sorted((outcome.out / "models").glob("[!.]*"))
    assert len(folders) == 2 and first["f"] == glyphnas.evaluate(scenes, folders[0]).score.f
    assert first["f"] > 0.5 > weak["f"] and first["steps"] == weak["steps"] == 60
    assert 0.68e6 < first["parameters"] < 0.8e6  # ResNet-18 up to stride 8 has 0.68 million
    assert [claim["within_noise"] for claim in outcome.to_json()["claims"]] == [False, True]


def test_names_stay_text_in_every_table(compared):
    out = compared[0].out
    with (out / "comparison.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1][0] == "'=50% <b>|_ & co"
    assert r"| =50% \<b\>\|\_ \& co |" in (out / "comparison.md").read_text("utf-8")
    assert r"=50\% $<$b$>$$|$\_ \& co &" in (out / "comparison.tex").read_text("utf-8")
    assert "&lt;b&gt;" in (page := (out / "report.html").read_text("utf-8")) and "<b>" not in page


def test_a_second_run_trains_nothing_and_another_budget_is_refused(scenes, compared):
    outcome, options = compared
    again = glyphnas.compare(scenes, **options).to_json()
    assert json.dumps(again) == json.dumps(outcome.to_json())
    with pytest.raises(InputError, match="steps 60, not 5"):
        glyphnas.compare(scenes, **options | {"steps": 5})


@pytest.mark.parametrize("name", ["models", "neast-table-4", "neast-figure-14", "r-yolo"])
def test_a_shipped_study_holds_different_models(name, tmp_path):
    published = load_architecture("nas-fpn")
    other = replace(published, cells=(replace(published.cells[0], level=2), *published.cells[1:]))
    (arch := tmp_path / "a.json").write_text(json.dumps(architecture_to_json(other)))
    study = load_study(CompareSettings(tmp_path, out=tmp_path, arch=arch, study=name))
    assert len(set(study.designs.values())) == len(study.designs) > len(study.claims) > 2
