"""A study: the models that `compare` trains, and what is claimed of them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from glyphnas.errors import InputError
from glyphnas.experiments.designs import Design, reframed
from glyphnas.experiments.learning import with_backbone
from glyphnas.experiments.pyramids import find_pyramid
from glyphnas.experiments.settings.compare import CompareSettings
from glyphnas.files import read_yaml
from glyphnas.training.overrides import overridden
from glyphnas.training.recipe import load_recipe

KEYS = {"model", "arch", "recipe", "paper"}


@dataclass(frozen=True)
class Study:
    """Each claim is that its first model beats its second. `papers` holds published F."""

    title: str
    designs: dict[str, Design]
    papers: dict[str, float]
    claims: list[tuple[str, str]]


def load_study(settings: CompareSettings) -> Study:
    shipped = {path.stem: path for path in Path(__file__).with_name("studies").glob("*.yaml")}
    path = shipped.get(str(settings.study), Path(settings.study))
    if not path.is_file():
        raise InputError(f"study {path}: no such file, and not one of {', '.join(sorted(shipped))}")
    document = read_yaml(path)
    try:
        models = {str(name): dict(entry or {}) for name, entry in document["models"].items()}
        claims = [(str(better), str(worse)) for better, worse in document.get("claims", [])]
        papers = {name: float(entry["paper"]) for name, entry in models.items() if "paper" in entry}
        if unknown := {name for claim in claims for name in claim} - models.keys():
            raise ValueError(f"a claim names {min(unknown)}, which is not among the models")
        if not models or any(entry.keys() - KEYS for entry in models.values()):
            raise ValueError(f"expected models, each with any of {', '.join(sorted(KEYS))}")
        designs = {name: _design(entry, path, settings) for name, entry in models.items()}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a study: {error}") from None
    return Study(str(document.get("title", path.stem)), designs, papers, claims)


def _design(entry: dict[str, Any], path: Path, settings: CompareSettings) -> Design:
    """A rival pyramid gets the width and repeats of the one that is compared."""
    recipe = with_backbone(load_recipe(entry.get("model", "neast")), settings)
    recipe = overridden(recipe, entry.get("recipe", {}), path)
    compared, _ = find_pyramid(settings.arch)
    pyramid, search = find_pyramid(entry.get("arch", settings.arch))
    frame = replace(pyramid.frame, width=compared.frame.width, repeats=compared.frame.repeats)
    return Design.of(recipe, replace(pyramid, frame=reframed(frame, recipe)), search)
