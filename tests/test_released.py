"""What earlier releases stored still opens. `released/` has a folder for each format version.

Weights are too large to keep, so `shapes.json` and `metadata.json` stand for the model's two files.
"""

import json
import shutil
from pathlib import Path

import onnx
import pytest
import torch

import glyphnas
from glyphnas.experiments.learning import TrainingData
from glyphnas.search_space.documents import load_architecture
from glyphnas.search_space.graph import architecture_id
from glyphnas.training.tensors import save_tensors


@pytest.fixture(params=sorted(Path(__file__).with_name("released").iterdir()), ids=lambda p: p.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def read(path):
    return json.loads(path.read_text())


def test_a_search_opens_with_its_children_and_its_winner(stored):
    shown, best = glyphnas.show(stored / "search").to_json(), stored / "search" / "best.json"
    events = map(json.loads, (stored / "search" / "journal.jsonl").read_text().splitlines())
    rewards = {e["id"]: e["reward"] for e in events if "reward" in e and e["steps"] == 100}
    assert {child["id"]: child["reward"] for child in shown["children"]} == rewards
    assert shown["best"]["id"] == architecture_id(load_architecture(best)) == read(best)["id"]


def test_a_model_takes_its_weights_and_decodes_as_it_did(stored):
    folder = stored / "model"
    weights = {name: torch.ones(shape) for name, shape in read(folder / "shapes.json").items()}
    save_tensors(folder / "model.safetensors", "weights", weights)
    graph = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 18]> g (float[1] x) => (float[1] y) {y = Identity(x)}'
    )
    onnx.helper.set_model_props(graph, {"glyphnas": (folder / "metadata.json").read_text()})
    onnx.save(graph, stored / "exported.onnx")
    detector, exported = glyphnas.load(folder), glyphnas.load(stored / "exported.onnx")
    assert [detector.threshold] == [exported.threshold] == read(folder / "model.json")["thresholds"]
    assert detector.decoder == exported.decoder and detector.decoder.overlap == 0.4


def test_a_training_run_is_known_again_by_its_recipe(stored, scenes, monkeypatch):
    folder, recipe = stored / "model", stored / "recipe.yaml"
    monkeypatch.setattr(TrainingData, "digest", read(folder / "training.json")["data"])
    (folder / "curves.png").touch()
    options = {"out": folder, "model": "r-yolo", "steps": 3}
    with pytest.raises(glyphnas.InputError, match="other recipe"):
        glyphnas.train(scenes, recipe="default", backbone="mobilenetv2_100.ra_in1k", **options)
    recipe.write_text("base: fast\nyolo: {nms_overlap: 0.4}")
    assert glyphnas.train(scenes, recipe=recipe, **options).steps == 3
