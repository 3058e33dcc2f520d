"""What shows how a training run went: curves and sample pictures, in its folder and in MLflow."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from matplotlib.figure import Figure

from glyphnas.data.drawing import draw_words
from glyphnas.data.pictures import write_picture
from glyphnas.data.records import Sample
from glyphnas.experiments.mirror import search_link
from glyphnas.experiments.pyfunc import log_model
from glyphnas.experiments.store import log_architecture, log_batch, open_store
from glyphnas.files import replacing
from glyphnas.inference.detector import Detector
from glyphnas.progress import Progress
from glyphnas.training.model import Card

CURVES = "curves.png"
SAMPLES = 4


def write_views(
    folder: Path,
    card: Card,
    detector: Detector,
    validation: Sequence[Sample],
    search: str | None,
    progress: Progress,
) -> None:
    files = [_draw_curves(folder / CURVES, card)]
    for number, sample in enumerate(validation[:SAMPLES], 1):
        pixels = sample.pixels()
        files.append(folder / "samples" / f"{number}.jpg")
        write_picture(files[-1], draw_words(pixels, detector(pixels)))
    try:
        _log(folder, card, files, search)
    except Exception as error:
        progress.note(f"The model is saved, but MLflow did not take its run: {error}")


def _draw_curves(path: Path, card: Card) -> Path:
    training = card.training
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    loss, score = figure.subplots(1, 2, sharex=True)
    loss.plot(*zip(*training["curves"]["loss"], strict=True))
    loss.set(xlabel="step", ylabel="loss")
    score.plot(*zip(*training["curves"]["f"], strict=True), ".-", label="a few pictures")
    score.plot(training["steps"], training["validation"]["f"], "o", label="all pictures")
    score.set(xlabel="step", ylabel="validation F", ylim=(0, 1.02))
    score.legend(loc="lower right")
    with replacing(path) as temporary:
        figure.savefig(temporary)
    return path


def _log(folder: Path, card: Card, files: Sequence[Path], search: str | None) -> None:
    """`search` is the id of the one that found its pyramid."""
    client, experiment = open_store(folder)
    run, training = client.create_run(experiment, run_name=folder.resolve().name), card.training
    final = {
        f"validation_{name}": [(training["steps"], value)]
        for name, value in training["validation"].items()
    }
    name, tags = run.info.run_id, search_link(client, experiment, search) if search else {}
    log_batch(client, name, training["curves"] | final, asdict(card.blueprint.recipe), tags)
    for file in files:
        client.log_artifact(name, file)
    if document := card.blueprint.to_json().get("architecture"):
        log_architecture(client, run.info, document)
    log_model(client, name, folder)
    client.set_terminated(name)
