"""What a GPU does in its own way. Where a CPU can do the same, the test needs no GPU."""

import numpy as np
import pytest
import torch

from glyphnas import Progress
from glyphnas.detectors.east import losses
from glyphnas.evaluation.icdar2015 import score
from glyphnas.training.feeding import Batches, feed
from glyphnas.training.full import FullTraining
from glyphnas.training.hardware import Hardware, find_hardware
from glyphnas.training.loop import Step
from glyphnas.training.model import SAME_SIZES, load_parts
from glyphnas.training.team import Team


class Interrupting(Progress):
    def update(self, stage, fraction, detail=""):
        if stage == "Training" and fraction >= 0.5:
            raise KeyboardInterrupt


@pytest.mark.parametrize("model", ["neast", "r-yolo"])
def test_helpers_cut_the_same_batches_in_the_same_order(course_of, model):
    alone, helped = (
        feed(Batches(course_of(model), Team()), 7, find_hardware("cpu"), helpers)
        for helpers in (0, 2)
    )
    for step in range(7, 12):
        torch.testing.assert_close(helped(step), alone(step), rtol=0, atol=0)


@pytest.mark.parametrize(
    "east", [{}, {"geometry": "aabb", "box_loss": "iou"}, {"geometry": "quad", "decoder": "lanms"}]
)
def test_every_cell_gives_the_loss_and_gradient_of_the_text_cells(course_of, east, monkeypatch):
    course = course_of(east=east)
    pixels, *targets = Batches(course, Team())[0]
    maps = [x.detach().requires_grad_() for x in course.first_network()(pixels)]

    def loss_and_gradient():
        return (loss := course.blueprint.family.loss(maps, targets)), torch.autograd.grad(
            loss, maps
        )

    sparse = loss_and_gradient()
    monkeypatch.setattr(losses, "text_cells", losses.every_cell)
    torch.testing.assert_close(loss_and_gradient(), sparse)


@pytest.mark.gpu
@pytest.mark.parametrize("optimizer", ["muon", "adamw", "sgd"])
def test_replayed_steps_have_the_cpus_losses(course_of, optimizer, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    course = course_of(steps=8, schedule={"optimizer": optimizer})

    def losses_on(device):
        training = FullTraining(course, Hardware(torch.device(device), torch.float32), Team())
        return [step.loss for step in training.steps(course.budget, Step())]

    assert losses_on("cuda") == pytest.approx(losses_on("cpu"), rel=0.02)


@pytest.mark.gpu
@pytest.mark.parametrize("model", ["neast", "east", "r-yolo"])
def test_a_model_resumed_on_a_gpu_finds_the_same_words_on_a_cpu(course_of, model, tmp_path):
    course, gpu = course_of(model, steps=300), find_hardware("cuda")
    with pytest.raises(KeyboardInterrupt):
        FullTraining(course, gpu, Team()).run(tmp_path, Interrupting())
    FullTraining(course, gpu, Team()).run(tmp_path, Progress())
    on_gpu, on_cpu = (load_parts(tmp_path, each)[1] for each in (gpu, find_hardware("cpu")))
    pictures = [sample.pixels() for sample in course.validation]
    assert score([sample.words for sample in course.validation], on_gpu(pictures)).f > 0.6
    # Enough of one size for a graph, then of another, and of the first again.
    mixed = pictures * SAME_SIZES + [np.array(pictures[0][:300, :400])] + pictures
    assert score(on_cpu(mixed), on_gpu(mixed)).f > 0.9
