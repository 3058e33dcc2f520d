"""Training a whole detector, backbone included."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch

from glyphnas.data.crops import CropStream
from glyphnas.data.records import Sample
from glyphnas.detectors.targets import east_targets
from glyphnas.inference.preparation import prepare
from glyphnas.progress import Progress
from glyphnas.training.checkpoint import load_checkpoint, save_checkpoint
from glyphnas.training.hardware import Hardware
from glyphnas.training.loop import Batch, Budget, Step, adamw, fit
from glyphnas.training.model import Blueprint, save_model
from glyphnas.training.recipe import Recipe
from glyphnas.training.validation import Held, validate

CHECKPOINT = "checkpoint.safetensors"
CHECKPOINT_SECONDS = 30
MAX_VALIDATION = 300


class FullTraining:
    def __init__(self, blueprint: Blueprint, recipe: Recipe, seed: int, hardware: Hardware) -> None:
        torch.manual_seed(seed)
        self._blueprint, self._recipe, self._seed, self._hardware = (
            blueprint,
            recipe,
            seed,
            hardware,
        )
        self._strides = blueprint.architecture.frame.strides
        self.network = hardware.place(blueprint.build(pretrained=True))
        rates = (self.network.backbone, recipe.backbone_rate), (self.network.detector, recipe.rate)
        self.optimizer = adamw(rates, recipe.weight_decay)

    def run(
        self,
        train: Sequence[Sample],
        validation: Sequence[Sample],
        budget: Budget,
        folder: Path,
        progress: Progress,
    ) -> None:
        """Train, choose the threshold and write the model, all within the budget's time."""
        validation = sorted(validation, key=lambda sample: sample.digest)[:MAX_VALIDATION]
        began = time.monotonic()
        reserved = len(validation) * self._seconds_a_picture(validation[:1])
        seconds = max(budget.seconds - reserved - (time.monotonic() - began), budget.seconds / 2)
        step = self._train(train, replace(budget, seconds=seconds), folder / CHECKPOINT, progress)
        held = self._held(validation, progress)
        threshold, score = validate(self.network.eval(), held, self._strides[0], self._hardware)
        summary = {
            "steps": step.steps,
            "seconds": round(step.seconds, 1),
            "recipe": asdict(self._recipe),
            "validation": {
                "images": len(validation),
                "precision": score.precision,
                "recall": score.recall,
                "f": score.f,
            },
        }
        save_model(folder, self.network, self._blueprint, threshold, summary)
        (folder / CHECKPOINT).unlink(missing_ok=True)

    def batches(self, samples: Sequence[Sample]) -> Callable[[int], Batch]:
        size, device = self._recipe.batch, self._hardware.device
        cropping = self._recipe.cropping.padded_to(self._strides[-1])
        stream = CropStream(samples, self._blueprint.sizing, cropping, self._seed)

        def batch_at(step: int) -> Batch:
            crops = stream.take(step * size, size)
            pixels = torch.from_numpy(np.stack([crop.pixels for crop in crops]))
            return Batch(pixels.to(device), east_targets(crops, self._strides[0]).to(device))

        return batch_at

    def _train(
        self, samples: Sequence[Sample], budget: Budget, checkpoint: Path, progress: Progress
    ) -> Step:
        network, optimizer, start = self.network, self.optimizer, Step()
        if checkpoint.exists():
            start = load_checkpoint(checkpoint, network, optimizer)
            progress.note(f"Resuming after step {start.steps}.")
        step = saved = start
        loss = None
        try:
            for step in fit(
                network, optimizer, self.batches(samples), budget, self._hardware, start
            ):
                loss = step.loss if loss is None else 0.95 * loss + 0.05 * step.loss
                detail = f"step {step.steps}, loss {loss:.3f}"
                progress.update("Training", budget.spent(step), detail)
                if step.seconds - saved.seconds >= CHECKPOINT_SECONDS or budget.spent(step) >= 1:
                    save_checkpoint(checkpoint, network, optimizer, saved := step)
        except KeyboardInterrupt:
            save_checkpoint(checkpoint, network, optimizer, step)
            raise
        return step

    def _held(self, samples: Sequence[Sample], progress: Progress) -> Iterator[Held]:
        for done, sample in enumerate(samples, 1):
            pixels, factors = prepare(sample.pixels(), self._blueprint.sizing, self._strides[-1])
            inputs = torch.from_numpy(pixels)[None].to(self._hardware.device)
            yield Held(inputs, factors, sample.words)
            progress.update("Choosing the threshold", done / len(samples))

    def _seconds_a_picture(self, samples: Sequence[Sample]) -> float:
        timings = []
        for _ in range(3):  # the first call also sets the kernels up
            began = time.monotonic()
            held = self._held(samples, Progress())
            validate(self.network.eval(), held, self._strides[0], self._hardware)
            timings.append(time.monotonic() - began)
        return 1.1 * min(timings)
