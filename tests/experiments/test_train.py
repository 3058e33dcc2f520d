import json
import shutil

import pytest

import glyphnas
from glyphnas import InputError, Progress


class Interrupting(Progress):
    def update(self, stage, fraction, detail=""):
        if stage == "Training" and fraction >= 0.5:
            raise KeyboardInterrupt


def test_a_briefly_trained_model_finds_words_that_it_has_not_seen(scenes, model):
    assert glyphnas.evaluate(scenes, model, split="test").to_json()["f"] > 0.6


def test_the_stored_threshold_gives_the_stated_validation_score(scenes, model):
    card = json.loads((model / "model.json").read_text())
    assert glyphnas.load(model).threshold == card["threshold"]
    scored = glyphnas.evaluate(scenes, model, split="validation").to_json()
    assert scored["f"] == pytest.approx(card["training"]["validation"]["f"], abs=0.05)


def test_an_interrupted_run_resumes_to_the_very_same_weights(scenes, tmp_path):
    glyphnas.train(scenes, out=tmp_path / "whole", steps=4, device="cpu")
    with pytest.raises(KeyboardInterrupt):
        glyphnas.train(scenes, out=tmp_path / "cut", steps=4, device="cpu", progress=Interrupting())
    assert (tmp_path / "cut" / "checkpoint.safetensors").exists()
    glyphnas.train(scenes, out=tmp_path / "cut", steps=4, device="cpu")
    whole, cut = ((tmp_path / name / "model.safetensors").read_bytes() for name in ("whole", "cut"))
    assert whole == cut


def test_the_test_split_has_no_say_and_a_finished_model_is_kept(scenes, model, tmp_path):
    written = (model / "model.safetensors").stat().st_mtime_ns
    data = shutil.copytree(scenes, tmp_path / "data", ignore=shutil.ignore_patterns("test"))
    assert glyphnas.train(data, out=model, steps=120).steps == 120
    with pytest.raises(InputError, match="holds another model, with steps 120, not 5"):
        glyphnas.train(data, out=model, steps=5)
    assert (model / "model.safetensors").stat().st_mtime_ns == written


def test_a_damaged_model_is_named(model, tmp_path):
    weights = shutil.copytree(model, tmp_path / "model") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"model\.safetensors: cannot be read"):
        glyphnas.load(tmp_path / "model")
