import json
import resource
import shutil

import mlflow.pyfunc
import pytest
from mlflow import MlflowClient

import glyphnas
from glyphnas import GlyphnasError, InputError, Progress
from glyphnas.data.pictures import read_picture
from glyphnas.experiments.pyramids import find_pyramid
from glyphnas.experiments.store import tracking_uri
from glyphnas.search_space.documents import load_architecture
from glyphnas.training.tensors import load_tensors


class Interrupting(Progress):
    def update(self, stage, fraction, detail=""):
        if stage == "Training" and fraction >= 0.5:
            raise KeyboardInterrupt


def test_a_briefly_trained_model_finds_words_that_it_has_not_seen(scenes, model):
    assert glyphnas.evaluate(scenes, model, split="test").to_json()["f"] > 0.6


def test_the_stored_threshold_gives_the_stated_validation_score(scenes, model):
    card = json.loads((model / "model.json").read_text())
    assert glyphnas.load(model).threshold == card["thresholds"][0]
    scored = glyphnas.evaluate(scenes, model, split="validation").to_json()
    assert scored["f"] == pytest.approx(card["training"]["validation"]["f"], abs=0.05)


def recipe(tmp_path, text):
    (tmp_path / "recipe.yaml").write_text(f"batch: 2\n{text}")
    return tmp_path / "recipe.yaml"


@pytest.mark.parametrize(
    ("model", "text"), [("east", ""), ("r-yolo", "average: 0.9\nschedule: {optimizer: sgd}")]
)
def test_an_interrupted_run_resumes_to_the_very_same_weights(scenes, tmp_path, model, text):
    options = {"model": model, "recipe": recipe(tmp_path, text), "steps": 4, "device": "cpu"}
    glyphnas.train(scenes, out=tmp_path / "whole", **options)
    with pytest.raises(KeyboardInterrupt):
        glyphnas.train(scenes, out=tmp_path / "cut", progress=Interrupting(), **options)
    assert (tmp_path / "cut" / "checkpoint.safetensors").exists()
    glyphnas.train(scenes, out=tmp_path / "cut", **options)
    whole, cut = ((tmp_path / name / "model.safetensors").read_bytes() for name in ("whole", "cut"))
    assert whole == cut


def test_curves_and_samples_are_in_the_folder_and_in_mlflow(model):
    client = MlflowClient(tracking_uri(model))
    (run,) = client.search_runs([client.get_experiment_by_name("glyphnas").experiment_id])
    losses = [point.value for point in client.get_metric_history(run.info.run_id, "loss")]
    assert losses[-1] < losses[0] / 2 and len(client.get_metric_history(run.info.run_id, "f")) == 4
    assert {"curves.png", "1.jpg"} < {a.path for a in client.list_artifacts(run.info.run_id)}
    assert (model / "curves.png").exists() and (model / "samples" / "1.jpg").exists()


def test_mlflow_loads_the_model_and_its_pyramid_trains_again_by_run_id(scenes, model, monkeypatch):
    client = MlflowClient(uri := tracking_uri(model))
    (run,) = client.search_runs([client.get_experiment_by_name("glyphnas").experiment_id])
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    picture = str(scenes / "test" / "img_1.jpg")
    (served,) = mlflow.pyfunc.load_model(f"runs:/{run.info.run_id}/model").predict([picture])
    direct = glyphnas.load(model)(picture)
    assert [word["score"] for word in served] == pytest.approx([w.score for w in direct], abs=0.05)
    assert direct and find_pyramid(f"runs:/{run.info.run_id}")[0] == load_architecture("nas-fpn")


def test_a_full_disk_stops_the_run_by_name_and_leaves_the_last_checkpoint(scenes, tmp_path):
    options = {"out": tmp_path / "m", "recipe": recipe(tmp_path, ""), "steps": 4}
    with pytest.raises(KeyboardInterrupt):
        glyphnas.train(scenes, progress=Interrupting(), **options)
    before = (checkpoint := tmp_path / "m" / "checkpoint.safetensors").read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        with pytest.raises(OSError, match=r"too large.*checkpoint\.safetensors"):
            glyphnas.train(scenes, **options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert checkpoint.read_bytes() == before and not list(tmp_path.glob("m/*partial*"))


def test_fine_tuning_starts_from_the_saved_weights(scenes, model, tmp_path):
    assert glyphnas.train(scenes, out=tmp_path, start_from=model, steps=1).validation["f"] > 0.6


def test_an_anytime_model_answers_after_either_repeat(scenes, tmp_path):
    text = "repeats: 2\neast: {anytime: true}"
    model = glyphnas.train(
        scenes, out=tmp_path / "m", recipe=recipe(tmp_path, text), steps=120
    ).model
    pixels = read_picture(scenes / "test" / "img_1.jpg")
    early, late = (glyphnas.load(model, exit=n).candidates(pixels) for n in (1, 2))
    assert early and late and early[0].score != late[0].score
    glyphnas.export(model, out=tmp_path / "early.onnx", exit=1)
    exported = glyphnas.load(tmp_path / "early.onnx")
    assert exported.threshold == glyphnas.load(model, exit=1).threshold
    assert exported.candidates(pixels)[0].score == pytest.approx(early[0].score, abs=0.02)
    with pytest.raises(InputError, match="no head after repeat 3"):
        glyphnas.load(model, exit=3)


def test_a_nan_loss_stops_the_run_and_leaves_a_good_checkpoint(scenes, tmp_path, monkeypatch):
    monkeypatch.setattr("glyphnas.training.full.CHECKPOINT_SECONDS", 0)
    wild = recipe(tmp_path, "schedule: {optimizer: sgd, rate: 1e30}")
    with pytest.raises(GlyphnasError, match=r"the loss is (nan|inf) at step"):
        glyphnas.train(scenes, out=tmp_path / "m", recipe=wild, steps=50)
    tensors, _ = load_tensors(tmp_path / "m" / "checkpoint.safetensors", "checkpoint")
    assert all(tensor.isfinite().all() for tensor in tensors.values())


def test_the_test_split_has_no_say_and_a_finished_model_is_kept(scenes, model, tmp_path):
    written = (model / "model.safetensors").stat().st_mtime_ns
    data = shutil.copytree(scenes, tmp_path / "data", ignore=shutil.ignore_patterns("test"))
    assert glyphnas.train(data, out=model, steps=80).steps == 80
    with pytest.raises(InputError, match="holds another model, with steps 80, not 5"):
        glyphnas.train(data, out=model, steps=5)
    assert (model / "model.safetensors").stat().st_mtime_ns == written


def test_a_damaged_model_is_named(model, tmp_path):
    weights = shutil.copytree(model, tmp_path / "model") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"model\.safetensors: cannot be read"):
        glyphnas.load(tmp_path / "model")
