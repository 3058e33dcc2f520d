"""The real search loop and strategy against simulated workers, whose rewards are made up.

    python benchmarks/driver.py rate [CHILDREN]     children that take no time, with MLflow
    python benchmarks/driver.py workers             8, 64 and 512 workers, on a simulated clock

On the simulated clock, a step takes 30 ms, and the driver's own work takes what it really does.
A pyramid's value is a fixed random weighting of its traits, in standard deviations of uniform
samples above their mean. A reward has noise of half such a deviation.
"""

import heapq
import sys
import tempfile
import time
import uuid
from collections import deque
from dataclasses import asdict
from functools import cache
from pathlib import Path
from random import Random
from statistics import NormalDist, mean, stdev

import psutil
import torch
from mlflow import MlflowClient

from glyphnas import Progress
from glyphnas.experiments.mirror import BOOKMARK
from glyphnas.experiments.store import tracking_uri
from glyphnas.experiments.tracking import tracking
from glyphnas.files import stamp
from glyphnas.nas import journal
from glyphnas.nas.jobs import Job, Result
from glyphnas.nas.plan import Plan
from glyphnas.nas.search import Search
from glyphnas.nas.strategies import STRATEGIES
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.documents import load_space, space_to_json
from glyphnas.search_space.latency import Timings
from glyphnas.search_space.traits import Trait, traits

STEP_SECONDS = 0.03
SIMULATED_CHILDREN, SEEDS = 1500, 3
SPACE = load_space("text")


@cache
def _weight(trait: Trait) -> float:
    return Random(repr(trait)).gauss(0, 1)


def _merit(architecture: Architecture) -> float:
    return sum(_weight(trait) * amount for trait, amount in traits(architecture).items())


UNIFORM = NormalDist.from_samples(_merit(SPACE.build(SPACE.sample(Random(n)))) for n in range(500))


def value(architecture: Architecture) -> float:
    return UNIFORM.zscore(_merit(architecture))


class Simulated:
    """`now` runs on while the driver works, and jumps while it waits."""

    def __init__(self, workers: int, step_seconds: float) -> None:
        self.workers, self.capacity = workers, workers + 1 + workers // 4
        self._step_seconds, self._random = step_seconds, Random(0)
        self._free, self._ending = [0.0] * workers, []
        self._origin, self.spans = time.monotonic(), []

    @property
    def now(self) -> float:
        return time.monotonic() - self._origin

    def submit(self, job: Job) -> None:
        start = max(self.now, heapq.heappop(self._free))
        end = start + job.steps * self._step_seconds * self._random.uniform(0.7, 1.3)
        heapq.heappush(self._free, end)
        heapq.heappush(self._ending, (end, len(self.spans), job))
        self.spans.append((start, end))

    def next_result(self, timeout: float) -> Result:
        now, (end, number, job) = self.now, heapq.heappop(self._ending)
        reward = 0.5 + 0.02 * self._random.gauss(value(job.architecture), 0.5)
        self._origin = time.monotonic() - max(now, end)
        return job.result(end - self.spans[number][0], reward, counts=[(1, 1, 1)] * job.final)


def open_search(folder: Path, seed: int = 0) -> Search:
    search = Search(folder / journal.NAME, STRATEGIES["reinforce"](SPACE, seed), time.monotonic())
    if not search.history.began:
        settings = {"space": space_to_json(SPACE), "rungs": [100, 400, 1200], "seed": seed}
        settings |= {"strategy": "reinforce", "max_latency": None}
        header = {"id": uuid.uuid4().hex, "time": time.time(), "data": "", "settings": settings}
        search.record("began", **stamp(journal.KIND, journal.VERSION), **header)
        timings = Timings(0, 0, dict.fromkeys(SPACE.convolutions, (0,) * 5), [0] * 5)
        search.record("prepared", timings=asdict(timings), cache=[1, 1, 1])
    return search


def rate(folder: Path, children: int) -> None:
    search, marks, process = open_search(folder), [(0, time.monotonic())], psutil.Process()
    with tracking(folder, Progress()):
        for _ in search.run(Simulated(8, 0), Plan(children), lambda each: [0] * len(each)):
            if (count := len(search.history.screened)) - marks[-1][0] >= children // 10:
                marks.append((count, time.monotonic()))
                speed = (count - marks[-2][0]) / (marks[-1][1] - marks[-2][1])
                sizes = [p.memory_info().rss // 2**20 for p in [process, *process.children()]]
                print(f"child {count}: {speed:.0f} a second; MiB {sizes}", flush=True)
        while (logged := _logged(folder)) < len(search.history.results):
            time.sleep(2)
        seconds = time.monotonic() - marks[0][1]
    print(
        f"MLflow held all {logged} results after {seconds:.0f} s: {children / seconds:.1f} a second"
    )
    began = time.monotonic()
    resumed = open_search(folder).history
    print(f"{len(resumed.screened)} children resume in {time.monotonic() - began:.1f} s")


def _logged(folder: Path) -> int:
    runs = MlflowClient(tracking_uri(folder)).search_runs(["1"], f"tags.`{BOOKMARK}` != ''")
    return int(runs[0].data.tags[BOOKMARK]) if runs else 0


def workers(folder: Path) -> None:
    print("workers  busy  the best child's value")
    for count in (8, 64, 512):
        busy, best = [], []
        for seed in range(SEEDS):
            (run := folder / f"{count}-{seed}").mkdir()
            search, executor = open_search(run, seed), Simulated(count, STEP_SECONDS)
            steps, until = search.run(executor, Plan(SIMULATED_CHILDREN), lambda a: [0] * len(a)), 0
            while len(search.history.children) < SIMULATED_CHILDREN:
                next(steps)
                until = executor.now
            worked = sum(min(end, until) - start for start, end in executor.spans if start < until)
            deque(steps, maxlen=0)
            busy.append(worked / (count * until))
            best.append(max(value(c.architecture) for c in search.history.screened))
        print(f"{count:7} {mean(busy):5.0%}  {mean(best):.1f} ± {stdev(best):.1f}", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] == "rate":
            rate(Path(scratch), int(sys.argv[2]) if sys.argv[2:] else 10_000)
        else:
            workers(Path(scratch))
