"""The children of two workers on Ray, against one worker's, taking turns in one run.

    python benchmarks/two_workers.py DATA SEARCH

SEARCH is a default search of DATA, whose cache and shared weights they use.
"""

import sys
import time
from pathlib import Path
from statistics import median

from glyphnas import Progress
from glyphnas.experiments.learning import open_training_data
from glyphnas.experiments.preparation import Preparation
from glyphnas.experiments.search import search_recipe, trial_job
from glyphnas.experiments.settings.search import SearchSettings
from glyphnas.experiments.show import read_search
from glyphnas.experiments.workforce import executor_for, joined, own_hardware
from glyphnas.nas.jobs import Executor, Job

CHILDREN, ROUNDS = 4, 3  # each worker's children in a round


def rate(executor: Executor, job: Job, workers: int, each: int = CHILDREN) -> tuple[float, float]:
    """Children a second, with at most `workers` out at once, and a child's own seconds."""
    began, total, seconds = time.monotonic(), workers * each, 0.0
    for number in range(total + workers):
        if number >= workers:
            seconds += executor.next_result(600).seconds
        if number < total:
            executor.submit(job)
    return total / (time.monotonic() - began), seconds / total


def main(data: Path, folder: Path) -> None:
    settings, history = SearchSettings(data, out=folder, workers=2), read_search(folder)
    pictures, recipe = open_training_data(data, settings, Progress()), search_recipe(settings)
    nursery = Preparation(history, folder, pictures, recipe, own_hardware(settings)).nursery()
    job = Job(history.screened[0].architecture, history.rungs[0], 0)
    with (
        joined(settings),
        executor_for(nursery, trial_job(history), settings, Progress()) as executor,
    ):
        while executor.workers < 2:
            executor.next_result(0.1)
        rate(executor, job, 2, each=1)
        rounds = [(rate(executor, job, 2), rate(executor, job, 1)) for _ in range(ROUNDS)]
    ratios, slowing = ([two[part] / one[part] for two, one in rounds] for part in (0, 1))
    print(f"median {median(ratios):.2f}×, from {min(ratios):.2f} to {max(ratios):.2f}")
    print(f"beside another, a child itself takes {median(slowing):.2f} times as long")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
