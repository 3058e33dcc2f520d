import pytest

from glyphnas.data.dataset import open_dataset
from glyphnas.data.sizing import Sizing
from glyphnas.detectors.backbone import BackboneChoice, weights_file
from glyphnas.search_space.documents import load_architecture
from glyphnas.training.blueprint import fit_blueprint
from glyphnas.training.course import Course
from glyphnas.training.features import FeatureSource
from glyphnas.training.hardware import find_hardware
from glyphnas.training.loop import Budget
from glyphnas.training.overrides import overridden
from glyphnas.training.recipe import load_recipe


@pytest.fixture(scope="session")
def source_of(scenes):
    dataset = open_dataset(scenes)

    def source(train=slice(8), side=400):
        choice, hardware = BackboneChoice(), find_hardware("cpu")
        samples = dataset.train[train], dataset.test[:3]
        return FeatureSource(*samples, Sizing(side, 1), choice, (4, 8, 16), hardware)

    return source


@pytest.fixture(scope="session")
def course_of(scenes):
    dataset = open_dataset(scenes)

    def course(model="neast", steps=120, **changes):
        recipe = overridden(load_recipe(model), changes, "the test")
        layout = None if model == "r-yolo" else load_architecture("nas-fpn")
        blueprint, weights = (
            fit_blueprint(recipe, layout, dataset.train),
            weights_file(recipe.backbone),
        )
        return Course(blueprint, dataset.train, dataset.test, Budget(steps), 0, weights)

    return course
