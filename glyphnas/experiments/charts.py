"""A search's charts, as SVG."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from glyphnas.experiments.standings import Standings
from glyphnas.nas.history import History

MANY = 2000  # dots, past which they are drawn as one picture
BLUE, GREY, ORANGE, GREEN = "#1f5fa8", "#7b8794", "#c2410c", "#14803c"


def rewards_chart(history: History) -> str:
    axes = _axes("minutes into the search", f"F after {history.rungs[0]} steps", 9)
    done = [child for child in history.screened if child.reward is not None]
    for uniform, label, colour in ((False, "the strategy", BLUE), (True, "uniform samples", GREY)):
        points = [
            (c.at / 60, c.reward) for c in done if (c.proposal.origin == "uniform") == uniform
        ]
        if points:
            minutes, rewards = np.array(points).T
            axes.plot(minutes, rewards, ".", color=colour, alpha=0.35, rasterized=len(done) > MANY)
            best = np.maximum.accumulate(rewards)
            axes.step(minutes, best, colour, where="post", label=f"best so far of {label}")
    if history.published and history.published.reward is not None:
        axes.axhline(history.published.reward, color=ORANGE, ls="--", label="published NAS-FPN")
    return _svg(axes)


def entropy_chart(history: History) -> str:
    """Empty if the strategy has no policy."""
    points = [(c.number, c.proposal.entropy) for c in history.screened if c.proposal.entropy]
    if not points:
        return ""
    axes = _axes("child", "entropy of its decisions (nats)", 5)
    axes.plot(*np.array(points).T, ".", color=BLUE, rasterized=len(points) > MANY)
    axes.set_ylim(0, 1.05 * max(entropy for _, entropy in points))
    return _svg(axes)


def front_chart(standings: Standings) -> str:
    steps = max(standings.history.ledger.steps)
    axes = _axes("predicted milliseconds for a 1280×720 picture", f"F at {steps} steps", 9)
    every, front = (
        np.array([(child.latency, value) for child, value in pairs]).T
        for pairs in (standings.ranking, standings.front)
    )
    many = every.shape[1] > MANY
    axes.plot(*every, ".", color=GREY, alpha=0.35, label="a child", rasterized=many)
    axes.step(*front, "o-", color=GREEN, where="post", label="Pareto front")
    for child, value in (pair for pair in standings.ranking if pair[0].published):
        axes.plot(child.latency, value, "D", color=ORANGE, label="published NAS-FPN")
    return _svg(axes)


def _axes(across: str, up: str, inches: float) -> Axes:
    axes = Figure(figsize=(inches, 3.6), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> str:
    figure = axes.get_figure(root=True)
    assert figure
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(svg := io.StringIO(), format="svg")
    return svg.getvalue()[svg.getvalue().index("<svg") :]
