"""A search's `report.html`: one file that works offline."""

import base64
import gzip
import shlex
from collections.abc import Callable, Sequence
from statistics import mean

import numpy as np
from jinja2 import Environment, PackageLoader

from glyphnas.data.drawing import draw_words, shrink
from glyphnas.data.identity import fairly_ordered
from glyphnas.data.pictures import encode_picture
from glyphnas.data.records import Sample, Word
from glyphnas.experiments import charts
from glyphnas.experiments.settings.durations import format_duration
from glyphnas.experiments.standings import Standings, role
from glyphnas.files import write_text
from glyphnas.nas.history import Child, History
from glyphnas.search_space.architecture import Architecture, MergingCell, Operation
from glyphnas.search_space.drawing import draw_svg

NAME = "report.html"
LATEST = 50  # children that show what the strategy has come to prefer


def write_report(standings: Standings, validation: Sequence[Sample]) -> None:
    history, folder = standings.history, standings.folder
    winner, _ = history.best() or (history.screened[0], 0)
    values = {child.id: value for child, value in standings.ranking}
    command = ["glyphnas", "train", history.began["data"], "--out", "MODEL"]
    command += ["--recipe", history.began["recipe"]] * (history.began["recipe"] != "default")
    # Compressed, since ten thousand drawings are much alike. The page unpacks them on a click.
    drawings = "\n".join(draw_svg(child.architecture) for child in history.screened)
    templates = Environment(loader=PackageLoader("glyphnas.experiments"), autoescape=True)
    page = templates.get_template("search.html").render(
        standings=standings,
        history=history,
        winner=winner,
        duration=format_duration(history.seconds),
        command=shlex.join([*command, "--arch", str(folder / "best.json")]),
        rewards=charts.rewards_chart(history),
        entropy=charts.entropy_chart(history),
        front=charts.front_chart(standings),
        preferences=_preferences(history),
        detections=_detections(history, winner, validation),
        rows=[_row(child, values.get(child.id)) for child in history.screened],
        drawings=base64.b64encode(gzip.compress(drawings.encode(), 5)).decode(),
        draw=draw_svg,
        role=role,
    )
    write_text(folder / NAME, page)


def _row(child: Child, value: float | None) -> list[object]:
    kinds = sorted({cell.convolution for cell in child.architecture.cells})
    note = child.longest.cause or role(child)
    figures = [child.reward, child.longest.steps, value, child.latency, child.flops / 1e9]
    rounded = [figure and round(figure, 3) for figure in figures]
    return [child.number, child.id, *rounded, " ".join(kinds), note]


def _preferences(history: History) -> list[tuple[str, float, float]]:
    """How many cells of each sort a pyramid has: among uniform samples, and of late."""
    uniform, guided = (
        [child.architecture for child in history.screened if child.proposal.origin == origin]
        for origin in ("uniform", "strategy")
    )
    if not uniform or not guided:
        return []
    sorts: dict[str, Callable[[MergingCell], bool]] = {
        "all cells": lambda cell: True,
        "global pooling": lambda cell: cell.operation is Operation.GLOBAL_POOLING,
    }
    for level, stride in enumerate(history.space.frame.strides):
        sorts[f"at stride {stride}"] = lambda cell, level=level: cell.level == level  # type: ignore[misc]
    for kind in history.space.convolutions:
        sorts[f"{kind} convolution"] = lambda cell, kind=kind: cell.convolution is kind  # type: ignore[misc]

    def usual(architectures: Sequence[Architecture], name: str) -> float:
        return mean(sum(map(sorts[name], each.cells)) for each in architectures)

    return [(name, usual(uniform, name), usual(guided[-LATEST:], name)) for name in sorts]


def _detections(history: History, winner: Child, validation: Sequence[Sample]) -> list[str]:
    """JPEGs in base64."""
    results, samples, pictures = history.rounds().get(winner.id), fairly_ordered(validation), []
    for number, boxes in results[0].shown if results else ():
        pixels, scale = shrink(samples[number].pixels(), 720)
        drawn = draw_words(pixels, [Word(np.array(box)) for box in boxes], scale=scale)
        pictures.append(base64.b64encode(encode_picture(drawn, ".jpg")).decode())
    return pictures
