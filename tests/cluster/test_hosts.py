"""A head and two workers that share no files."""

import json
import shutil
import time

import pytest

import glyphnas
from glyphnas.detectors.backbone import BackboneChoice, weights_file
from glyphnas.nas.history import History
from glyphnas.search_space.documents import load_architecture
from glyphnas.search_space.graph import architecture_id

pytestmark = pytest.mark.hosts
TINY = ["--space", "tiny", "--rungs", "20", "--final-steps", "40", "--device", "cpu"]
DASHBOARD = "http://10.77.0.1:8265"
PLACEMENT = """
import json, os, time, ray
from glyphnas import Progress
from glyphnas.cluster.connection import connected
from glyphnas.cluster.depot import Parcel
from glyphnas.cluster.executor import tune_executor
from glyphnas.cluster.placement import Demand
from glyphnas.nas.jobs import Job
from glyphnas.search_space.documents import load_architecture

class Witness:
    def __init__(self, device):
        self.device = device
    def run(self, job):
        time.sleep(0.2)
        seen = os.getpid(), ray.util.get_node_ip_address(), self.device
        return job.result(0, cause=json.dumps([*seen, os.environ.get("CUDA_VISIBLE_DEVICES")]))

with connected("auto"):
    with tune_executor(Parcel(Witness, None), Demand(4, gpu_share=0.5), 60, Progress()) as executor:
        seen = set()
        while len(seen) < 4:
            executor.submit(Job(load_architecture("nas-fpn"), 1, 0))
            seen.add(executor.next_result(200).cause)
print(json.dumps([json.loads(each)[1:] for each in seen]))
"""


@pytest.fixture(scope="module")
def head(hosts, scenes):
    """It has no cores for workers."""
    weights_file(BackboneChoice())  # while the hub can be reached
    head = hosts()
    head.start_ray("--num-cpus", 0, "--dashboard-host", head.address)
    shutil.copytree(scenes, head.folder / "scenes")
    return head


@pytest.fixture(scope="module")
def workers(hosts, head):
    first = hosts()
    first.start_ray("--num-cpus", 1)
    return [first, hosts()]


def wait_for(condition, process):
    deadline = time.monotonic() + 900
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_search_outlives_a_host_and_its_driver(head, workers):
    (late, early), journal = workers[::-1], head.folder / "run" / "journal.jsonl"
    search = ["glyphnas", "search", "scenes", "--out", "run", "--address", "auto", *TINY]

    def results():
        return History.read(journal).results if journal.exists() else []

    def fetched(host):
        return {f.name: f.stat().st_mtime for f in host.folder.glob("cache/features/*/[!.]*")}

    driver = head.start(*search, "--children", 100_000)
    wait_for(lambda: len(results()) >= 2, driver)
    late.start_ray("--num-cpus", 1)
    wait_for(lambda: fetched(late).keys() == fetched(early).keys(), driver)
    early.kill()
    count, copies = len(results()), fetched(late)
    wait_for(lambda: len(results()) >= count + 4, driver)
    driver.kill()
    driver.wait()
    kept = results()
    printed = json.loads(head.run(*search, "--children", len(kept) + 6, "--json"))
    names = [child["id"] for child in printed["children"] if child["status"] == "done"]
    assert len(names) == len(set(names)) == len(kept) + 6 and results()[: len(kept)] == kept
    assert fetched(late) == copies and len(printed["finalists"]) >= 4
    assert not [p for p in late.processes() if "Trainable" in " ".join(p.cmdline())]


def test_a_submitted_search_comes_back_and_needs_the_token(hosts, head, workers, scenes):
    laptop = hosts()
    shutil.copytree(scenes, laptop.folder / "my scenes")
    submit = ["glyphnas", "submit", "--address", DASHBOARD, "--", "search", "my scenes"]
    submit += ["--out", "found", "--children", 2, *TINY]
    stranger = laptop.start(*submit, RAY_AUTH_MODE="disabled", RAY_AUTH_TOKEN="")
    _, errors = stranger.communicate(timeout=100)
    assert stranger.returncode == 1 and "uthenticat" in errors and "Traceback" not in errors
    first = laptop.start(*submit)
    job = next(line for line in first.stderr if "Following job" in line).split()[2].rstrip(".")
    first.kill()
    assert job in laptop.run(*submit)
    best = architecture_id(load_architecture(laptop.folder / "found" / "best.json"))
    assert best == glyphnas.show(laptop.folder / "found").to_json()["best"]["id"]


def test_gpus_are_shared_by_fraction_beside_a_cpu_node(hosts, head, workers):
    with_gpus = hosts()
    with_gpus.start_ray("--num-cpus", 3, "--num-gpus", 2)
    seen = json.loads(head.run("python", "-c", PLACEMENT).splitlines()[-1])
    on_gpus = sorted(visible for node, device, visible in seen if node == with_gpus.address)
    assert on_gpus in (["0", "0", "1"], ["0", "1", "1"])
    assert [[workers[1].address, "cpu"]] == [each[:2] for each in seen if each[1] != "auto"]
    search = ["glyphnas", "search", "scenes", "--out", "refused", "--address", "auto"]
    refused = head.start(*search, "--device", "cuda", "--workers", 3, "--gpu-share", 1)
    assert "2 GPUs, which hold 2 workers" in refused.communicate(timeout=200)[1]
