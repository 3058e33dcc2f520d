"""Training a whole detector, backbone included."""

import time
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from torch import nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from glyphnas.data.identity import fairly_ordered
from glyphnas.data.records import Sample
from glyphnas.evaluation.icdar2015 import best_threshold
from glyphnas.evaluation.scores import Score
from glyphnas.inference.detector import Detector
from glyphnas.inference.model_folder import CARD, WEIGHTS
from glyphnas.progress import Progress
from glyphnas.training.checkpoint import Curves, load_checkpoint, save_checkpoint
from glyphnas.training.course import Course
from glyphnas.training.feeding import Batches, feed, helpers_for
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Budget, Learner, Step
from glyphnas.training.model import Card, as_detector, save_model
from glyphnas.training.team import Team

CHECKPOINT = "checkpoint.safetensors"
CHECKPOINT_SECONDS = 30
MAX_VALIDATION = 300
GLANCES = 5  # a run is validated after each such part of it, on a few pictures
GLANCE_PICTURES = 32
GLANCE_SHARE = 0.015  # of the time, at most
NAMED = 32  # training pictures whose hashes the model keeps
POINTS = 200  # on the loss curve


Saved = Callable[[Path], None]


class FullTraining:
    def __init__(self, course: Course, hardware: Hardware, team: Team) -> None:
        self._course, self._hardware, self._team = course, hardware, team
        self._blueprint = blueprint = course.blueprint
        network, recipe = hardware.place(course.first_network()), blueprint.recipe
        self.learner = Learner(network, blueprint.family.loss, recipe.schedule, hardware, team)
        self._kept = deepcopy(network) if recipe.average else network
        self._state = nn.ModuleList([network, self._kept] if recipe.average else [network])

    def run(self, folder: Path, progress: Progress, saved: Saved = lambda _: None) -> None:
        """Train, choose the threshold and write the model, all within the budget's time."""
        validation = fairly_ordered(self._course.validation)[:MAX_VALIDATION]
        budget = self._course.budget
        began, exits = time.monotonic(), self._blueprint.exits
        each = self._seconds_a_picture(validation[0])
        left = budget.seconds - len(exits) * len(validation) * each - (time.monotonic() - began)
        budget = replace(budget, seconds=max(left, budget.seconds / 2))

        few: list[Sample] = []

        def glance(whole_seconds: float) -> Score:
            affordable = min(GLANCE_SHARE * whole_seconds / GLANCES / each, GLANCE_PICTURES)
            few[:] = few or validation[: max(1, int(affordable))]  # the same ones each time
            return self._validate(self._detector(exits[-1]), few)[1]

        step, curves = self._train(budget, glance, folder / CHECKPOINT, progress, saved)
        if not self._team.leads:
            return
        chosen = [self._validate(self._detector(exit), validation, progress) for exit in exits]
        score = chosen[-1][1]
        scores = {"precision": score.precision, "recall": score.recall, "f": score.f}
        summary = {
            "steps": step.steps,
            "seconds": round(step.seconds, 1),
            "validation": {"images": len(validation)} | scores,
            "learned": [sample.digest for sample in fairly_ordered(self._course.train)[:NAMED]],
            "curves": curves,
        }
        thresholds = [threshold for threshold, _ in chosen]
        save_model(folder, self._kept, Card(self._blueprint, thresholds, summary))
        for name in (WEIGHTS, CARD):
            saved(folder / name)
        (folder / CHECKPOINT).unlink(missing_ok=True)

    def steps(self, budget: Budget, start: Step) -> Iterator[Step]:
        hardware, team = self._hardware, self._team
        batches = Batches(self._course, team)
        batch_at = feed(batches, start.steps, hardware, helpers_for(hardware, team))
        return self.learner.fit(batch_at, budget, start, self._blueprint.family.steady)

    def _train(
        self,
        budget: Budget,
        glance: Callable[[float], Score],
        checkpoint: Path,
        progress: Progress,
        saved: Saved,
    ) -> tuple[Step, Curves]:
        optimizer, start = self.learner.optimizer, Step()
        curves: Curves = {"loss": [], "f": []}
        if checkpoint.exists():
            start, curves = load_checkpoint(checkpoint, self._state, optimizer)
            progress.note(f"Resuming after step {start.steps}.")
        step, last_saved, losses = start, start, []
        try:
            for step in self.steps(budget, start):
                if not self._team.leads:
                    continue
                self._average(step)
                losses.append(step.loss)
                if (spent := budget.spent(step)) * POINTS > len(curves["loss"]):
                    curves["loss"].append((step.steps, round(sum(losses) / len(losses), 4)))
                    losses.clear()
                if len(curves["f"]) + 1 <= spent * GLANCES < GLANCES:
                    curves["f"].append((step.steps, round(glance(step.seconds / spent).f, 4)))
                latest = [
                    f"{name} {points[-1][1]:.3f}" for name, points in curves.items() if points
                ]
                progress.update("Training", spent, ", ".join([f"step {step.steps}", *latest]))
                if step.seconds - last_saved.seconds >= CHECKPOINT_SECONDS or spent >= 1:
                    save_checkpoint(checkpoint, self._state, optimizer, last_saved := step, curves)
                    saved(checkpoint)
        except KeyboardInterrupt:
            save_checkpoint(checkpoint, self._state, optimizer, step, curves)
            raise
        return step, curves

    def _average(self, step: Step) -> None:
        if decay := min(self._blueprint.recipe.average, step.steps / (step.steps + 10)):
            averaged, current = (
                [x for x in network.state_dict().values() if x.is_floating_point()]
                for network in (self._kept, self.learner.network)
            )
            get_ema_multi_avg_fn(decay)(averaged, current, step.steps)

    def _detector(self, exit: int) -> Detector:
        return as_detector(deepcopy(self._kept), self._blueprint, self._hardware, exit, 0)

    @staticmethod
    def _validate(
        detector: Detector, samples: Sequence[Sample], progress: Progress | None = None
    ) -> tuple[float, Score]:
        found = []
        for sample in samples:
            found.append(detector.candidates(sample.pixels()))
            if progress:
                progress.update("Choosing the threshold", len(found) / len(samples))
        return best_threshold([sample.words for sample in samples], found)

    def _seconds_a_picture(self, sample: Sample) -> float:
        detector, timings = self._detector(self._blueprint.exits[-1]), []
        for _ in range(3):  # the first call also sets the kernels up
            began = time.monotonic()
            self._validate(detector, [sample])
            timings.append(time.monotonic() - began)
        return 1.15 * min(timings)
