import os
import time

import pytest
import ray

from glyphnas import InputError
from glyphnas.cluster.connection import Placement, connected, place_workers
from glyphnas.cluster.executor import tune_executor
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
        def run(self, job):
            marker = tmp_path / str(job.seed)
            if job.seed == DIES or (job.seed == DIES_ONCE and not marker.exists()):
                marker.touch()
                os._exit(1)
            time.sleep(3600 if job.seed == HANGS else 0)
            return job.result(0, reward=1.0, cause=os.environ["HOME"])

    architecture, seeds = load_architecture("nas-fpn"), [DIES_ONCE, DIES, HANGS, FINE]
    with tune_executor(Moody, place_workers(2, "cpu"), timeout=1) as executor:
        for seed in seeds:
            executor.submit(Job(architecture, 1, seed))
        results = {r.seed: r for r in (executor.next_result(180) for _ in seeds)}
    assert results[FINE].reward == results[DIES_ONCE].reward == 1
    assert results[DIES].reward is None and "died twice" in results[DIES].cause
    assert results[HANGS].reward is None and "hung" in results[HANGS].cause
    assert results[FINE].cause == os.environ["HOME"] == HOME


def test_more_workers_than_cores_share_them(cluster):
    cores = int(ray.cluster_resources()["CPU"])
    assert place_workers(3 * cores, "cpu") == Placement(3 * cores, 0.3333, 0)


def test_gpus_that_the_cluster_lacks_are_refused(cluster):
    if ray.cluster_resources().get("GPU"):
        pytest.skip("this machine has a GPU")
    with pytest.raises(InputError, match="0 GPUs"):
        place_workers(None, "cuda")
