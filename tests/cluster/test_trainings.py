import pytest
import torch

import glyphnas
from glyphnas.training.tensors import load_tensors


def test_two_workers_give_the_weights_of_one_on_the_same_batch(scenes, tmp_path):
    recipe = "batch: 4\nbackbone: {deepest: 8}\nschedule: {optimizer: sgd, rate: 0.01}"
    (tmp_path / "recipe.yaml").write_text(recipe)
    options = {"recipe": tmp_path / "recipe.yaml", "device": "cpu"}
    runs = {"start": {"steps": 1}, "one": {"steps": 4}, "two": {"steps": 4, "workers": 2}}
    start, one, two = (
        load_tensors(
            glyphnas.train(scenes, out=tmp_path / name, **options | more).model
            / "model.safetensors",
            "weights",
        )[0]
        for name, more in runs.items()
    )

    def distance(first, second, kind):
        return torch.cat([(first[k] - second[k]).flatten() for k in one if kind in k]).norm().item()

    for kind in ("conv.weight", "norm.bias", "running_mean", "running_var"):
        assert distance(one, two, kind) == pytest.approx(0, abs=0.1 * distance(one, start, kind))
    assert not (tmp_path / "two" / "checkpoint.safetensors").exists()
