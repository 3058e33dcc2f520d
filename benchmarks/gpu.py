"""The measurements for a bare GPU machine, most valuable first. It needs neither Ray nor MLflow.

    python benchmarks/gpu.py DATA OUT tests children neast east r-yolo detect

Each step prints one line of JSON and takes about --seconds, so each can be run on its own.
`detect` times the model that `neast` left in OUT.
"""

import argparse
import json
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from random import Random

import torch
from nursery import CHILD_STEPS, SPACE, feature_source, make_nursery

from glyphnas import Progress
from glyphnas.data.dataset import open_dataset
from glyphnas.detectors.backbone import weights_file
from glyphnas.evaluation.icdar2015 import score
from glyphnas.experiments.designs import Design, reframed
from glyphnas.inference.pipelining import overlapped
from glyphnas.nas.jobs import Job
from glyphnas.nas.worker import Worker
from glyphnas.search_space.documents import load_architecture
from glyphnas.training.blueprint import fit_blueprint
from glyphnas.training.child import Nursery
from glyphnas.training.course import Course
from glyphnas.training.full import FullTraining
from glyphnas.training.hardware import find_hardware
from glyphnas.training.loop import Budget
from glyphnas.training.model import load_parts, read_card
from glyphnas.training.recipe import load_recipe
from glyphnas.training.team import Team


def tests(options: argparse.Namespace) -> dict[str, object]:
    folder = Path(__file__).parents[1] / "tests" / "training"
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", "-m", "gpu", folder], stdout=2)
    return {"passed": done.returncode == 0}


def children(options: argparse.Namespace) -> dict[str, object]:
    """The rate is that of each worker's later half, as cuDNN is slow on each new shape."""
    hardware, half = find_hardware(options.device), options.seconds / 2
    source = feature_source(open_dataset(options.data), hardware)
    nursery = make_nursery(source, hardware, options.out, Budget(4000, half / 4), half)
    work = partial(_train_children, nursery, options.device, half)
    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        runs = list(pool.map(work, range(options.workers)))
    settled = [ends[(len(ends) - 1) // 2 :] for ends in runs]
    return {
        "children": sum(len(ends) - 1 for ends in runs),
        "seconds": round(max(ends[-1] - ends[0] for ends in runs), 1),
        "an_hour_extrapolated": round(sum(3600 * (len(e) - 1) / (e[-1] - e[0]) for e in settled)),
        "cached": nursery.cache.counts._asdict(),
    }


def _train_children(nursery: Nursery, device: str, seconds: float, seed: int) -> list[float]:
    """When it began, and when each child ended."""
    torch.set_num_threads(1)
    worker, random, ends = Worker(nursery, device), Random(seed), [time.monotonic()]
    while ends[-1] - ends[0] < seconds:
        if cause := worker.run(Job(SPACE.build(SPACE.sample(random)), CHILD_STEPS, 0)).cause:
            raise RuntimeError(cause)
        ends.append(time.monotonic())
    return ends


def train(model: str, options: argparse.Namespace) -> dict[str, object]:
    data, hardware, folder = (
        open_dataset(options.data),
        find_hardware(options.device),
        options.out / model,
    )
    recipe, pyramid = load_recipe(model, options.recipe), load_architecture("nas-fpn")
    design = Design.of(recipe, replace(pyramid, frame=reframed(pyramid.frame, recipe)))
    blueprint = fit_blueprint(design.recipe, design.layout, data.train)
    budget, weights = Budget(seconds=options.seconds), weights_file(design.recipe.backbone)
    course = Course(blueprint, data.train, data.validation, budget, 0, weights)
    FullTraining(course, hardware, Team()).run(folder, Progress())
    _, detector = load_parts(folder, hardware)
    found = list(overlapped(lambda sample: detector(sample.pixels()), data.test))
    test, training = score([s.words for s in data.test], found), read_card(folder).training
    figures = {name: round(getattr(test, name), 4) for name in ("precision", "recall", "f")}
    return {key: training[key] for key in ("steps", "seconds", "validation")} | {"test": figures}


def detect(options: argparse.Namespace) -> dict[str, object]:
    """From decoded pictures to boxes."""
    _, detector = load_parts(options.out / "neast", find_hardware(options.device))
    pictures = [sample.pixels() for sample in open_dataset(options.data).test[:100]]
    detector(pictures)
    began = time.monotonic()
    for count, _ in enumerate(overlapped(detector, cycle(pictures)), 1):
        if (seconds := time.monotonic() - began) > min(options.seconds, 30):
            return {"images": count, "a_second": round(count / seconds, 1)}
    return {}


STEPS = {"tests": tests, "children": children, "detect": detect}
STEPS |= {model: partial(train, model) for model in ("neast", "east", "r-yolo")}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("steps", nargs="+", choices=STEPS)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--recipe", default="large")
    parser.add_argument("--seconds", type=float, default=480)
    parser.add_argument("--workers", type=int, default=8, help="that share the GPU for `children`")
    given = parser.parse_args()
    for step in given.steps:
        print(json.dumps({"step": step, "device": given.device} | STEPS[step](given)), flush=True)
