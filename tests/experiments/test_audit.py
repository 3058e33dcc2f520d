from statistics import mean

import pytest
from scipy.stats import kendalltau

import glyphnas


def test_an_audit_trains_a_spread_both_ways_and_resumes(scenes, tmp_path, monkeypatch):
    (recipe := tmp_path / "recipe.yaml").write_text(
        "{batch: 6, word_height: 16, backbone: {deepest: 8}, crops: {width: 128, height: 64}}"
    )
    options = {"space": "tiny", "rungs": "5,10", "final_steps": 20, "recipe": recipe, "workers": 0}
    options |= {"out": tmp_path / "audit", "children": 3, "architectures": 3, "steps": 80}
    printed = glyphnas.audit(scenes, **options).to_json()
    results = printed["results"]
    assert [each["source"] for each in results] == ["top child", "random", "random"]
    assert printed["architectures"] == len({each["id"] for each in results}) == 3
    full = [each["full"][0] for each in results]
    seeds = zip(*(each["rewards"]["10 steps"] for each in results), strict=True)
    expected = mean(kendalltau(rewards, full).statistic for rewards in seeds)
    assert printed["kendall_tau"] == pytest.approx(expected)
    assert printed["full_noise"] > 0 and (tmp_path / "audit" / "scatter.png").exists()
    monkeypatch.setattr("glyphnas.training.loop.Learner.fit", lambda *_: pytest.fail("trained"))
    assert glyphnas.audit(scenes, **options).to_json() == printed
