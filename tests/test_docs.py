"""The manual's commands are valid, and its Python runs."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from glyphnas.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = "\n".join(
    p.read_text("utf-8") for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
)
BLOCKS = "\n".join(PAGES.split("```")[1::2])


@pytest.mark.parametrize("line", re.findall(r"^glyphnas (.*)$", BLOCKS, re.MULTILINE))
def test_a_command_has_valid_settings(line):
    words = [word for word in shlex.split(line, comments=True) if word != "--json"]
    make, arguments, _ = app.parse_args(words, exit_on_error=False, print_error=False)
    assert type(make(*arguments.args, **arguments.kwargs)).__name__.endswith("Settings")


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PAGES, re.DOTALL))
def test_an_example_runs(code, scenes, model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model, "runs/neast")
    shutil.copy(scenes / "test" / "img_1.jpg", "photo.jpg")
    exec(code, {})
    assert capsys.readouterr().out
