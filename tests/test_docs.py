"""The manual's commands and its Python run, at tiny sizes."""

import re
import shlex
import shutil
from dataclasses import fields, replace
from importlib import import_module
from pathlib import Path

import pytest

import glyphnas
from glyphnas.cli.main import app
from glyphnas.experiments.commands import command_name, run_command

ROOT = Path(__file__).parents[1]
PAGES = {
    p.name: p.read_text("utf-8") for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
COMMANDS = {
    name: lines
    for name, page in PAGES.items()
    if (lines := re.findall(r"^glyphnas (.*)$", "\n".join(page.split("```")[1::2]), re.MULTILINE))
}
TINY = {
    "time": None,
    "steps": 2,
    "workers": 0,
    "space": "tiny",
    "children": 2,
    "rungs": "2",
    "final_steps": 2,
    "max_latency": "100s",
    "architectures": 3,
    "backbone": "mobilenetv2_100.ra_in1k",
}


@pytest.fixture(scope="module")
def few(scenes, tmp_path_factory):
    """Five scenes to learn from, and one to test on."""
    folder = tmp_path_factory.mktemp("few")
    for split, numbers in (("train", "[1-5]"), ("test", "1")):
        (folder / split).mkdir()
        for file in scenes.glob(f"{split}/*img_{numbers}.*"):
            shutil.copy(file, folder / split)
    return folder


def settings_of(line):
    make, arguments, _ = app.parse_args(
        shlex.split(line, comments=True), exit_on_error=False, print_error=False
    )
    return make(*arguments.args, **arguments.kwargs)


def shrunk(settings):
    names = {field.name for field in fields(settings)}
    names -= {"backbone"} if command_name(settings) == "train" and settings.start_from else set()
    return replace(settings, **{name: TINY[name] for name in names & TINY.keys()})


@pytest.mark.parametrize("page", COMMANDS)
def test_a_pages_commands_run_in_turn(page, few, model, once, tmp_path, monkeypatch):
    """Those that need a cluster or serve until stopped are only parsed: other tests run them."""
    monkeypatch.chdir(tmp_path)
    store = f"sqlite:///{tmp_path}/mlflow.db"  # a new one for each model would take seconds
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store)

    def search(out):
        run_command(shrunk(settings_of(f"search photos --out {out}")), glyphnas.Progress())

    def provide(name):
        """What the page takes for granted."""
        if name.endswith("photos") or name in ("DATA", "scans"):
            shutil.copytree(few / "test" if name in ("scans", "new-photos") else few, name)
        elif name in ("MODEL", "runs/neast"):
            shutil.copytree(model, name)
        elif name.startswith("runs/search"):
            shutil.copytree(once("brief-search", search), "runs/search")
        elif name == "photo.jpg":
            shutil.copy(few / "train" / "img_2.jpg", name)
        elif name == "labels.zip":
            shutil.make_archive("labels", "zip", few / "test")
        elif name == "results":
            glyphnas.predict(model, few / "test", out=name)

    for line in COMMANDS[page]:
        settings = settings_of(line)
        if "--address" in line or command_name(settings) == "ui":
            continue
        for name in re.sub(r"--out \S+|#.*", "", line).split():
            if not Path(name).exists():
                provide(name)
        outcome = run_command(shrunk(settings), glyphnas.Progress())
        assert outcome.to_json(), line
        assert import_module(f"glyphnas.cli.{command_name(settings)}").present(outcome), line
        assert all(Path(out).exists() for out in re.findall(r"--out (\S+)", line)), line


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", "".join(PAGES.values()), re.S))
def test_an_example_runs(code, scenes, model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model, "runs/neast")
    shutil.copy(scenes / "test" / "img_1.jpg", "photo.jpg")
    exec(code, {})
    assert capsys.readouterr().out
