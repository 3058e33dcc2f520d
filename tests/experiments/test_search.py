"""Real searches of the tiny space: Ray, MLflow, signals."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from mlflow import MlflowClient
from playwright.sync_api import expect, sync_playwright

import glyphnas
from glyphnas import InputError, Progress
from glyphnas.experiments.pyramids import find_pyramid, starting_points
from glyphnas.experiments.store import tracking_uri
from glyphnas.experiments.tracking import tracking
from glyphnas.search_space.documents import load_architecture, load_space
from glyphnas.search_space.drawing import draw_svg
from glyphnas.search_space.graph import architecture_id

TINY = {"space": "tiny", "rungs": (10, 20), "final_steps": 100}
AGENT = r"ray::\w+Agent|agent(/main)?\.py"
GLYPHNAS = [sys.executable, "-m", "glyphnas"]


def command(scenes, out, children):
    options = f"--space tiny --rungs 10,20 --final-steps 100 --children {children} --json".split()
    return [*GLYPHNAS, "search", str(scenes), "--out", str(out), *options]


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def finished(out):
    return [(child.id, child.reward) for child in glyphnas.show(out).history.screened]


def alive(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return [process for process in processes if is_alive(process)]


def mlflow_runs(uri):
    client = MlflowClient(uri)
    runs = client.search_runs([client.get_experiment_by_name("glyphnas").experiment_id])
    (parent,) = (run for run in runs if "mlflow.parentRunId" not in run.data.tags)
    return client, parent, [run for run in runs if run is not parent]


@pytest.fixture(scope="module")
def searched(scenes, tmp_path_factory):
    """The folder of a search on Ray, and what it printed."""
    out = tmp_path_factory.mktemp("runs") / "a <b>search 100% é"
    done = subprocess.run(command(scenes, out, 6), capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return out, json.loads(done.stdout)


@pytest.fixture
def copy(searched, tmp_path):
    """That search, moved elsewhere without its MLflow store."""
    return shutil.copytree(searched[0], tmp_path / "copy", ignore=shutil.ignore_patterns("mlflow*"))


@pytest.fixture
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def test_a_search_trains_real_detectors_and_writes_its_winner(searched):
    out, printed = searched
    children, best = printed["children"], printed["best"]
    assert len({child["id"] for child in children if child["status"] == "done"}) == 6
    assert max(child["reward"] for child in children) > 0.5
    assert best["f"] == max(finalist["f"] for finalist in printed["finalists"]) > 0.3
    assert [len(child["promotions"]) for child in children].count(1) == 1
    assert all((out / "architectures" / f"{p['id']}.json").exists() for p in printed["pareto"])
    assert architecture_id(load_architecture(out / "best.json")) == best["id"]
    assert glyphnas.show(out).to_json() == printed


def test_mlflow_has_a_nested_run_for_each_child(searched):
    out, printed = searched
    client, parent, runs = mlflow_runs(tracking_uri(out))
    rewards = {child["id"]: child["reward"] for child in printed["children"]}
    assert {run.info.run_name: run.data.metrics["screen_reward"] for run in runs} == rewards
    assert {run.data.tags["mlflow.parentRunId"] for run in runs} == {parent.info.run_id}
    assert {run.info.status for run in [parent, *runs]} == {"FINISHED"}
    files = {artifact.path for artifact in client.list_artifacts(runs[0].info.run_id)}
    assert files == {"architecture.json", "architecture.svg"}
    assert len(client.get_metric_history(parent.info.run_id, "reward_10_steps")) == 6
    (promoted,) = client.search_runs([parent.info.experiment_id], "metrics.steps = 20")
    assert [p.step for p in client.get_metric_history(promoted.info.run_id, "reward")] == [10, 20]
    assert (out / "mlflow.db").exists()


def test_the_report_draws_the_winner_and_keeps_names_as_text(searched):
    out, printed = searched
    page = (out / "report.html").read_text("utf-8")
    assert printed["best"]["id"] in page and printed["verdict"] in page
    assert "a &lt;b&gt;search" in page and "<b>search" not in page


def test_in_a_browser_the_report_sorts_filters_and_draws_a_child(searched, browser):
    out, printed = searched
    with browser.new_page(offline=True) as page:
        page.goto((out / "report.html").as_uri())
        page.get_by_role("button", name="first reward").click()
        rewards = page.locator("#children td:nth-child(3)").all_inner_texts()
        expected = sorted((child["reward"] for child in printed["children"]), reverse=True)
        assert list(map(float, rewards)) == pytest.approx(expected, abs=0.001)
        page.get_by_label("Filter").fill(name := printed["children"][3]["id"])
        page.locator("#children tbody tr").click()
        drawn = page.locator("#chosen svg").evaluate("svg => svg.querySelectorAll('path').length")
        assert drawn == draw_svg(find_pyramid(out / name)[0]).count("<path")


def test_a_child_is_found_by_its_mlflow_run_and_starts_another_search(searched):
    out, printed = searched
    run = mlflow_runs(tracking_uri(out))[2][0]
    assert architecture_id(find_pyramid(out / run.info.run_id)[0]) == run.info.run_name
    first, *others = starting_points(out, space := load_space("tiny"))
    assert others and architecture_id(space.build(first)) == printed["best"]["id"]


def test_mlflow_catches_up_once_its_store_is_back(copy, monkeypatch):
    (obstacle := copy.parent / "store").write_text("a file where the store's folder should be")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri := f"sqlite:///{obstacle}/team.db")
    notes, progress = [], Progress()
    progress.note = notes.append
    with tracking(copy, progress):
        wait_for(lambda: notes)
        obstacle.unlink()
    assert len(notes) == 1 and "MLflow is behind" in notes[0] and len(mlflow_runs(uri)[2]) == 6


def test_a_killed_search_resumes_and_ctrl_c_stops_it_cleanly(scenes, copy):
    kept = finished(copy)
    for stop, status in ((signal.SIGKILL, -9), (signal.SIGINT, 130)):
        arguments = [*command(scenes, copy, 10_000), "--workers", "1"]
        with psutil.Popen(
            arguments,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # `&` ignores it
        ) as process:
            try:
                wait_for(lambda kept=kept: len(finished(copy)) >= len(kept) + 2)
                with pytest.raises(InputError, match="another glyphnas process"):
                    glyphnas.search(scenes, out=copy, children=10_000, **TINY)
                family = process.children(recursive=True)
                agents = [p for p in family if re.search(AGENT, " ".join(p.cmdline()[:3]))]
            finally:
                (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
            assert process.wait(60) == status
            if stop == signal.SIGKILL:  # Ray's two agents take a minute to give their head up
                for agent in alive(agents):
                    agent.kill()
            wait_for(lambda family=family: not alive(family), 30)
            assert b"Traceback" not in process.stderr.read()
        assert finished(copy)[: len(kept)] == kept
        kept = finished(copy)
    glyphnas.search(scenes, out=copy, children=len(kept) + 4, workers=0, **TINY)
    names = [name for name, _ in finished(copy)]
    assert finished(copy)[: len(kept)] == kept
    assert len(names) == len(set(names)) == len(kept) + 4
    assert sorted(run.info.run_name for run in mlflow_runs(tracking_uri(copy))[2]) == sorted(names)


def test_a_search_names_no_address_but_loopback(scenes, copy, tmp_path):
    tools = all(map(shutil.which, ("strace", "unshare", "ip")))
    if not tools or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("needs strace, ip, and the right to make a network namespace")
    isolated = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    calls = "trace=bind,connect,sendto,sendmsg,sendmmsg"
    traced = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", calls, "-o", str(tmp_path / "trace")]
    # An empty cache makes it load the backbone too. The product must silence its libraries itself.
    quiet = ("MLFLOW_", "RAY_", "HF_HUB_DISABLE_TELEMETRY", "CI", "PYTEST_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(quiet)}
    environment["GLYPHNAS_CACHE"] = str(tmp_path / "cache")
    arguments = [*isolated, *traced, *command(scenes, copy, 8), "--workers", "1"]
    subprocess.run(arguments, env=environment, check=True, timeout=900)
    trace = (tmp_path / "trace").read_text(errors="replace")
    addresses = set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', trace))
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "htons(53)" not in trace and len(finished(copy)) == 8


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"space": "nas-fpn"}, "other space"),
        ({"seed": 1}, "seed 0, not 1"),
        ({"strategy": "random"}, "strategy reinforce, not random"),
    ],
)
def test_resuming_with_other_settings_is_refused(scenes, copy, change, named):
    before = (copy / "journal.jsonl").read_bytes()
    with pytest.raises(InputError, match=named):
        glyphnas.search(scenes, out=copy, children=9, **TINY | change)
    assert (copy / "journal.jsonl").read_bytes() == before


def test_data_is_known_by_its_content_not_its_place(scenes, copy, tmp_path):
    moved = shutil.copytree(scenes, tmp_path / "moved")
    assert len(glyphnas.search(moved, out=copy, children=6, **TINY).ranking) == 6
    (moved / "train" / "gt_img_1.txt").write_text("1,1,50,1,50,20,1,20,new\n")
    with pytest.raises(InputError, match="other data"):
        glyphnas.search(moved, out=copy, children=7, **TINY)


def test_a_tracking_uri_is_honoured_and_filled_from_the_journal(scenes, copy, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri := f"sqlite:///{copy.parent}/team.db")
    for _ in range(2):
        glyphnas.search(scenes, out=copy, children=6, **TINY)
    assert len(mlflow_runs(uri)[2]) == 6 and not (copy / "mlflow.db").exists()


def sort_and_see_a_drawing(page, url, children):
    page.set_default_timeout(patience := 120_000)
    page.goto(url)
    rewards = {child.id: child.longest.reward for child in children}
    for best in (max, min):
        names = "|".join(name for name in rewards if rewards[name] == best(rewards.values()))
        first = page.locator('.ag-row[row-index="0"]').get_by_role("link")
        expect(first).to_have_text(re.compile(names), timeout=patience)
        if best is max:
            page.get_by_role("columnheader", name="reward", exact=True).last.click()
    first.click()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("architecture.svg").click()
    page.wait_for_function("document.querySelector('img[alt=\"architecture.svg\"]')?.naturalWidth")


def test_ui_serves_the_children_on_loopback_until_it_is_stopped(copy, browser):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    arguments = [*GLYPHNAS, "ui", str(copy), "--port", str(port), "--no-browser"]
    with psutil.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(filter(None, (re.search(r"http://\S+", s) for s in process.stderr)))[0]
            with browser.new_page(viewport={"width": 1800, "height": 900}) as page:
                page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
                sort_and_see_a_drawing(page, url, glyphnas.show(copy).history.screened)
            family = process.children(recursive=True)
            assert {c.laddr.ip for p in family for c in p.net_connections()} == {"127.0.0.1"}
        finally:
            process.terminate()
        assert process.wait(30) == 0
    wait_for(lambda: not alive(family), 30)


@pytest.mark.parametrize("format", ["labelme", "yolo-obb"])
def test_a_search_and_a_training_run_work_from_a_labelling_tools_folder(scenes, tmp_path, format):
    data, out = tmp_path / "data", tmp_path / "search"
    glyphnas.convert(scenes, out=data, to=format)
    standings = glyphnas.search(data, out=out, children=2, workers=0, **TINY | {"final_steps": 5})
    trained = glyphnas.train(data, arch=out / "best.json", out=tmp_path / "model", steps=2)
    assert standings.history.leader.reward > 0.5
    card = json.loads((trained.model / "model.json").read_text())
    assert card["architecture"]["id"] == standings.history.best()[0].id
