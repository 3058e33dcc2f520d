import json
import shutil
import subprocess
import sys
from random import Random

import numpy as np
import onnx
import onnxruntime
import pytest

import glyphnas
from glyphnas import InputError
from glyphnas.data.dataset import open_dataset
from glyphnas.experiments.designs import Design
from glyphnas.inference.preparation import prepare
from glyphnas.search_space.documents import load_space
from glyphnas.training.blueprint import fit_blueprint
from glyphnas.training.model import Card, save_model
from glyphnas.training.recipe import load_recipe


@pytest.fixture(scope="module")
def exported(model, tmp_path_factory):
    return shutil.copy(model / "model.onnx", tmp_path_factory.mktemp("onnx") / "detector.onnx")


def save_untrained(folder, recipe, scenes):
    space = load_space("text")
    design = Design.of(recipe, space.build(space.sample(Random(1))))
    blueprint = fit_blueprint(recipe, design.layout, open_dataset(scenes).train)
    save_model(folder, blueprint.build(None), Card(blueprint, [0.25], {}))


def test_the_file_scores_as_the_torch_model_does(scenes, model, exported, tmp_path):
    plain = shutil.copytree(model, tmp_path / "m", ignore=shutil.ignore_patterns("*.onnx"))
    by_torch, by_onnx = (glyphnas.evaluate(scenes, each).score.f for each in (plain, exported))
    assert by_onnx == pytest.approx(by_torch, abs=0.03) and by_onnx > 0.6
    assert "BatchNormalization" not in {node.op_type for node in onnx.load(exported).graph.node}


def test_the_file_and_the_folder_run_without_torch_ray_or_mlflow(scenes, model, exported):
    script = (
        "import sys, glyphnas\nfor m in sys.argv[2:]: assert glyphnas.load(m, 'cpu')(sys.argv[1])\n"
    )
    script += "assert not {'torch', 'ray', 'mlflow'} & set(sys.modules)"
    picture = scenes / "test" / "img_1.jpg"
    subprocess.run([sys.executable, "-c", script, picture, exported, model], check=True)


def test_the_bare_graph_takes_any_size(exported):
    pixels = np.random.default_rng(0).integers(0, 256, (101, 37, 3), np.uint8)
    (bare,) = onnxruntime.InferenceSession(exported).run(None, {"picture": pixels[None]})
    (padded,) = glyphnas.load(exported).network(prepare(pixels, 1, 64).pixels)
    np.testing.assert_allclose(bare[0], padded, atol=1e-3)


@pytest.mark.parametrize("model", ["neast", "east", "r-yolo"])
def test_every_family_exports_with_its_decoder(scenes, tmp_path, model):
    save_untrained(tmp_path, load_recipe(model, "fast" if model == "neast" else "default"), scenes)
    ours = glyphnas.load(glyphnas.export(tmp_path, out=tmp_path / "out.onnx").out)
    theirs = glyphnas.load(tmp_path, "cpu")
    assert (ours.decoder, ours.sizing, ours.threshold) == (theirs.decoder, theirs.sizing, 0.25)
    pixels = np.random.default_rng(0).integers(0, 256, (64, 320, 3), np.uint8)
    for first, second in zip(ours.network(pixels), theirs.network(pixels), strict=True):
        np.testing.assert_allclose(first, second, atol=0.1)


def test_eight_bits_are_kept_only_at_the_same_f(scenes, model, tmp_path, monkeypatch):
    monkeypatch.setattr("glyphnas.experiments.export.CALIBRATING", 3)
    monkeypatch.setattr("glyphnas.experiments.export.FASTER", 0)  # tests time nothing
    outcome = glyphnas.export(model, out=tmp_path / "small.onnx", int8=scenes)
    plain, small = (outcome.trials[name]["f"] for name in ("fp32", "int8"))
    assert small > plain - 0.15 and (outcome.precision == "int8") == (small >= plain - 0.005)
    assert (outcome.out.stat().st_size < 5e6) == (outcome.precision == "int8")


def test_an_edited_model_is_not_answered_for_by_its_old_export(model, tmp_path):
    card = shutil.copytree(model, tmp_path / "m") / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"thresholds": [0.123]}))
    assert glyphnas.load(tmp_path / "m").threshold == 0.123


def test_other_files_are_neither_run_nor_replaced(model, tmp_path):
    (other := tmp_path / "other.onnx").write_text("mine")
    with pytest.raises(InputError, match=r"other\.onnx: not an ONNX file"):
        glyphnas.load(other)
    with pytest.raises(InputError, match=r"other\.onnx: exists"):
        glyphnas.export(model, out=other)
    assert other.read_text() == "mine"
