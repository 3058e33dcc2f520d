import pytest
import torch

from glyphnas import InputError
from glyphnas.detectors.backbone import Backbone
from glyphnas.detectors.yolo.family import Yolo, choose_anchors
from glyphnas.training.recipe import load_recipe
from glyphnas.training.schedule import Schedule


def test_a_file_changes_only_what_it_names(tmp_path):
    (tmp_path / "r.yaml").write_text("base: paper\nschedule: {rate: 1e-2}\nyolo:\n  heads: 3\n")
    recipe = load_recipe("r-yolo", tmp_path / "r.yaml")
    assert (recipe.schedule.rate, recipe.schedule.optimizer) == (0.01, "sgd")
    assert (recipe.yolo.heads, recipe.yolo.anchors, recipe.batch) == (3, "paper", 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bach: 4", "unknown key bach"),
        ("batch: -1", "batch must be a whole number from 0"),
        ("east: {neck: unet}", "east.neck must be pyramid or fpn or u-merge"),
        ("east: {geometry: quad}", "needs `decoder: lanms`"),
        ("east: 3", "east takes the keys"),
        ("schedule: {rate: .nan}", "schedule.rate must be a number"),
        ("base: best", "base must be one of default, fast, large, paper"),
        ("model: east", "is for --model east"),
        ("a: [", "not valid YAML"),
    ],
)
def test_a_bad_recipe_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"r\.yaml: .*{cause}"):
        load_recipe("neast", tmp_path / "r.yaml")


def test_r_yolos_paper_recipe_has_four_heads_of_84_channels():
    recipe = load_recipe("r-yolo", "paper")
    family = Yolo(choose_anchors(recipe.yolo, None), recipe.yolo)
    backbone = Backbone(recipe.backbone, family.strides, None)
    with torch.no_grad():
        features = backbone.eval()(torch.zeros(1, 64, 64, 3, dtype=torch.uint8))
        maps = family.build(backbone.channels).eval()(features)
    assert [tuple(x.shape[1:]) for x in maps] == [(n, n, 12, 7) for n in (16, 8, 4, 2)]
    assert any("Mish" in type(layer).__name__ for layer in backbone.modules())


@pytest.mark.parametrize(
    ("decay", "expected"),
    [("exponential", [0.9**7, 0.9**8, 0.9**9]), ("steps", [1, 0.1, 0.01])],
)
def test_the_papers_schedules_are_fitted_to_the_budget(decay, expected):
    factors = [Schedule(decay=decay).factor(spent) for spent in (0.75, 0.85, 0.95)]
    assert factors == pytest.approx(expected)
