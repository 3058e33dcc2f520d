import math
from dataclasses import replace
from random import Random

import psutil
import pytest
import torch

from glyphnas.nas.jobs import Job
from glyphnas.nas.worker import Worker
from glyphnas.search_space.documents import load_space
from glyphnas.training.child import Nursery
from glyphnas.training.feature_cache import FeatureCache
from glyphnas.training.hardware import Hardware, find_hardware
from glyphnas.training.loop import Budget
from glyphnas.training.shared_weights import KIND, train_shared_weights
from glyphnas.training.tensors import load_tensors, save_tensors

SPACE = load_space("tiny")


def job(number, steps=5):
    return Job(SPACE.build(SPACE.sample(Random(number))), steps, seed=0)


@pytest.fixture(scope="module")
def nursery(source_of, tmp_path_factory):
    entry, hardware = source_of().build(math.inf, print), find_hardware("cpu")
    weights = tmp_path_factory.mktemp("shared") / "shared.safetensors"
    cache = FeatureCache(entry, hardware)
    train_shared_weights(SPACE, cache, Budget(200), 0, hardware, weights, lambda fraction: None)
    return Nursery(entry, weights)


def test_a_child_changes_nothing_for_the_next(nursery):
    worker = Worker(nursery, "cpu")
    first, other, again = (worker.run(job(number)).reward for number in (0, 1, 0))
    assert first == again == Worker(nursery, "cpu").run(job(0)).reward
    assert min(first, other) > 0.3


def test_fp32_gives_about_the_same_reward(nursery, monkeypatch):
    usual = Worker(nursery, "cpu").run(job(0)).reward
    plain = Hardware(torch.device("cpu"), torch.float32)
    monkeypatch.setattr("glyphnas.nas.worker.find_hardware", lambda device: plain)
    assert Worker(nursery, "cpu").run(job(0)).reward == pytest.approx(usual, abs=0.1)


def test_a_nan_loss_is_a_failed_result_with_its_cause(nursery, tmp_path):
    tensors, _ = load_tensors(nursery.shared_weights, KIND)
    poisoned = tensors | {"heads.1.predict.bias": torch.full((6,), math.nan)}
    save_tensors(tmp_path / "nan", KIND, poisoned)
    result = Worker(replace(nursery, shared_weights=tmp_path / "nan"), "cpu").run(job(0))
    assert result.reward is None and "the loss is nan at step 1" in result.cause


def test_a_finalist_owes_nothing_to_the_shared_weights_or_the_rewarding_pictures(nursery, tmp_path):
    save_tensors(tmp_path / "none", KIND, {})
    bare = Nursery(replace(nursery.cache, rewarding=()), tmp_path / "none")
    result = Worker(bare, "cpu").run(replace(job(0, steps=150), final=True))
    matched, detections, truths = map(sum, zip(*result.counts, strict=True))
    assert result.reward == pytest.approx(2 * matched / (detections + truths))
    assert result.reward > 0.3 and len(result.counts) == len(nursery.cache.judging)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_memory_stays_flat_over_200_children(nursery, device):
    worker, used = Worker(nursery, device), []
    for number in range(200):
        assert worker.run(job(number, steps=1 + (device == "cuda"))).reward is not None
        used.append(psutil.Process().memory_info().rss + torch.cuda.memory_reserved())
    assert used[-1] - used[50] < 50 * 2**20


@pytest.mark.gpu
def test_a_gpu_gives_about_the_cpus_reward(nursery):
    on_gpu = Worker(nursery, "cuda").run(job(0))
    assert on_gpu.reward == pytest.approx(Worker(nursery, "cpu").run(job(0)).reward, abs=0.1)
