from pathlib import Path

import pytest

from glyphnas.offline import silence_libraries

silence_libraries()


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public benchmark files are not in ../shared/data")
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLYPHNAS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        yield


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """A small synthetic set, with train/ and test/."""
    import glyphnas

    folder = tmp_path_factory.mktemp("data") / "scenes"
    glyphnas.synth(out=folder, train=24, test=6)
    return folder


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no CUDA device")


@pytest.fixture(scope="session")
def model(scenes, tmp_path_factory):
    """The folder of a detector trained briefly on those scenes."""
    import glyphnas

    return glyphnas.train(scenes, out=tmp_path_factory.mktemp("model"), steps=120).model
