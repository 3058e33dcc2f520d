"""`report.html`: one file that works offline."""

import io
import shlex
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from glyphnas.experiments.settings.durations import format_duration
from glyphnas.experiments.standings import Standings
from glyphnas.files import write_text
from glyphnas.nas.history import History
from glyphnas.search_space.cost import pyramid_cost
from glyphnas.search_space.drawing import draw_svg

NAME = "report.html"
WINDOW = 25


def write_report(history: History, folder: Path) -> None:
    templates = Environment(loader=PackageLoader("glyphnas.experiments"), autoescape=True)
    page = templates.get_template("search.html").render(
        standings=Standings(history, folder),
        history=history,
        duration=format_duration(history.seconds),
        curve=_reward_curve(history),
        command=shlex.join(
            ["glyphnas", "train", history.began["data"], "--arch", str(folder / "best.json")]
        ),
        draw=draw_svg,
        cost=pyramid_cost,
    )
    write_text(folder / NAME, page)


def _reward_curve(history: History) -> str:
    done = [(child.at / 60, child.reward) for child in history.finished if child.reward is not None]
    minutes, rewards = (np.array(column) for column in zip(*done, strict=True))
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(minutes, rewards, ".", color="#9db4d0", label="a child", rasterized=len(done) > 2000)
    if len(done) >= 2 * WINDOW:
        means = np.convolve(rewards, np.ones(WINDOW) / WINDOW, "valid")
        axes.plot(minutes[WINDOW - 1 :], means, color="#1f5fa8", label=f"mean of the last {WINDOW}")
    axes.step(minutes, np.maximum.accumulate(rewards), "#14803c", where="post", label="best so far")
    if history.published and history.published.reward is not None:
        axes.axhline(history.published.reward, color="#c2410c", ls="--", label="published NAS-FPN")
    axes.set(xlabel="minutes into the search", ylabel="reward (validation F)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(svg := io.StringIO(), format="svg")
    return svg.getvalue()[svg.getvalue().index("<svg") :]
