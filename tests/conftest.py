import os
from pathlib import Path

import pytest
from filelock import FileLock

import glyphnas
from glyphnas.offline import silence_libraries

silence_libraries()
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"  # the other processes have the other cores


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
def once(tmp_path_factory):
    """A folder that is made by the first of pytest's processes to ask for it."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def folder(name, make):
        with FileLock(root / f"{name}.lock"):
            if not (root / name).exists():
                make(root / name)
        return root / name

    return folder


@pytest.fixture(scope="session")
def scenes(once):
    """A small synthetic set, with train/ and test/."""
    return once("scenes", lambda folder: glyphnas.synth(out=folder, train=24, test=6))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no CUDA device")


@pytest.fixture(scope="session")
def model(scenes, once):
    """The folder of a detector trained briefly on those scenes."""

    def train(folder):
        glyphnas.train(scenes, out=folder, steps=80)
        glyphnas.export(folder, out=folder / "model.onnx", overwrite=True)  # on any CPU

    return once("model", train)
