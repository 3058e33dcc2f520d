import json
import shutil
import socket
import subprocess
import sys

import pytest

from glyphnas.cli.main import main
from glyphnas.experiments.settings.durations import parse_duration


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["glyphnas", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def test_help_imports_nothing_heavy():
    arguments = [sys.executable, "-X", "importtime", "-m", "glyphnas", "search", "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--children" in done.stdout and "cyclopts" in imported
    assert not imported & {"torch", "ray", "mlflow", "numpy", "cv2"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("search missing --out new", "missing: no such file or folder"),
        ("search data --out new --time 20", "time 20: expected a length with its unit"),
        ("search data --out new --children 0", "children must be from 1"),
        (
            "search data --out new --strategy best",
            "expected one of reinforce, ppo, evolution, random",
        ),
        ("search data --out new --backbone resnet19", "resnet19: timm has no model"),
        ("search data --out new --device tpu", "device tpu"),
        ("search data --out new --child-timeout soon", "time soon"),
        ("search data --out new --address ray://here:1", "expected auto or the head's HOST:PORT"),
        ("search data --out new --rungs 400,100", "expected rising steps"),
        ("search data --out new --max-latency fast", "expected a time such as 80ms"),
        ("search data --out new --space tiny --start-from nas-fpn", "the space cannot build it"),
        ("compare data --out new --study mine/notes.txt", "notes.txt: expected lines"),
        ("compare data --out mine", "mine: holds other files"),
        ("audit data --out mine", "mine: holds other files"),
        ("submit --address here -- search data --out new", "expected a URL"),
        ("submit --address http://127.0.0.1:9 -- search data --json", "search needs --out"),
        ("search data --out mine", "mine: holds other files"),
        ("search data --out mine/notes.txt", "notes.txt: is a file"),
        ("search data", "--out"),
        ("train data --out mine", "mine: holds other files"),
        ("train data --out new --arch mine/notes.txt", "notes.txt, line 1: not valid JSON"),
        ("train data --out new --time 1m --steps 5", "not both"),
        ("predict mine data --out new", "mine: not a model"),
        ("show mine", "mine: holds no search"),
        ("ui mine", "mine: holds no search"),
        ("train data --out new --settings mine/notes.txt", "notes.txt: expected lines"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, scenes, tmp_path, line, message):
    (tmp_path / "data").symlink_to(scenes)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("keep")
    status, printed, errors = cli(line)
    assert status and not printed and message in errors
    assert {path.name for path in tmp_path.iterdir()} == {"data", "mine"}
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["keep"]


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("gt_img_7.txt", lambda old: old + b"1,2,3,4,5,6,7\n", "gt_img_7.txt, line"),
        ("img_7.jpg", lambda old: b"<html>", "img_7.jpg"),
        ("img_7.jpg", lambda old: old[:3000], "img_7.jpg"),
    ],
)
def test_a_broken_file_stops_training_before_it_starts(
    cli, scenes, tmp_path, file, damage, message
):
    path = shutil.copytree(scenes, tmp_path / "data") / "train" / file
    path.write_bytes(damage(path.read_bytes()))
    status, _, errors = cli("train data --out new --steps 1")
    assert status and message in errors and not (tmp_path / "new").exists()


def test_an_address_where_nothing_listens_is_refused(cli, scenes):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        status, _, errors = cli(f"search {scenes} --out new --address {address}")
    assert status and f"address {address}: no Ray cluster answers" in errors


def test_settings_come_from_a_yaml_file_and_flags_win(cli, tmp_path):
    (tmp_path / "s.yaml").write_text("out: drawn\ntrain: 2\ntest: 5\n")
    status, printed, _ = cli("data synth --settings s.yaml --test 1 --json")
    assert not status and json.loads(printed)["images"] == 3


def test_predict_prints_its_contract_keys(cli, scenes, model):
    _, printed, _ = cli(f"predict {model} {scenes}/test/img_1.jpg {scenes}/train --out new --json")
    outcome = json.loads(printed)
    assert outcome["images"] == 25 and outcome["boxes"] > 25 and outcome["seconds"] > 0


def test_show_tells_an_architectures_cells(cli):
    assert (
        "9     7, 8    16      global pooling  3x3          output, adds node 2"
        in cli("show nas-fpn")[1]
    )


@pytest.mark.parametrize(
    ("text", "seconds"), [("90s", 90), ("1h30m", 5400), ("1.5 hours", 5400), ("20min", 1200)]
)
def test_times_are_read_as_people_write_them(text, seconds):
    assert parse_duration(text) == seconds
