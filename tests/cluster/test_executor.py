import os
import time
from pathlib import Path

import pytest

from glyphnas import GlyphnasError, Progress
from glyphnas.cluster.connection import connected
from glyphnas.cluster.depot import Parcel
from glyphnas.cluster.executor import tune_executor
from glyphnas.cluster.placement import Demand
from glyphnas.nas.jobs import Job
from glyphnas.search_space.documents import load_architecture

FINE, DIES_ONCE, DIES, HANGS = range(4)
HOME = os.environ["HOME"]


@pytest.fixture(scope="module")
def cluster():
    with connected(None):
        yield


def test_workers_outlive_children_that_kill_or_hang_them(cluster, tmp_path):
    class Moody:
        def __init__(self, device):
            pass

        def run(self, job):
            marker = tmp_path / str(job.seed)
            if job.seed == DIES or (job.seed == DIES_ONCE and not marker.exists()):
                marker.touch()
                os._exit(1)
            time.sleep(3600 if job.seed == HANGS else 0)
            return job.result(0, reward=1.0, cause=str(Path.home()))

    architecture, seeds = load_architecture("nas-fpn"), [DIES_ONCE, DIES, HANGS, FINE]
    with tune_executor(
        Parcel(Moody, None), Demand(2, "cpu", crowd=True), 1, Progress()
    ) as executor:
        for seed in seeds:
            executor.submit(Job(architecture, 1, seed))
        results = {r.seed: r for r in (executor.next_result(180) for _ in seeds)}
    assert results[FINE].reward == results[DIES_ONCE].reward == 1
    assert results[DIES].reward is None and "died twice" in results[DIES].cause
    assert results[HANGS].reward is None and "hung" in results[HANGS].cause
    assert results[FINE].cause == str(Path.home()) == HOME


def test_a_worker_with_another_release_is_refused_by_name(cluster, monkeypatch):
    monkeypatch.setattr("glyphnas.cluster.depot.release", lambda: "9.9+other")
    with (
        tune_executor(Parcel(print, None), Demand(1, "cpu"), 1, Progress()) as executor,
        pytest.raises(GlyphnasError, match=r"has glyphnas version .* the driver has 9\.9\+other"),
    ):
        executor.next_result(180)
