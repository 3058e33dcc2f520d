import pytest

from glyphnas.data.dataset import open_dataset
from glyphnas.data.sizing import Sizing
from glyphnas.detectors.backbone import BackboneChoice
from glyphnas.training.features import FeatureSource
from glyphnas.training.hardware import find_hardware


@pytest.fixture(scope="session")
def source_of(scenes):
    dataset = open_dataset(scenes)

    def source(train=slice(8), side=400):
        choice, hardware = BackboneChoice(), find_hardware("cpu")
        samples = dataset.train[train], dataset.test[:3]
        return FeatureSource(*samples, Sizing(side, 1), choice, (4, 8, 16), hardware)

    return source
