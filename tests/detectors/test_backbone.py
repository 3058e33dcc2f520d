import os
import subprocess
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
import timm
import torch
from safetensors.torch import save_file

from glyphnas import InputError
from glyphnas.detectors.backbone import Backbone, BackboneChoice, weights_file

STRIDES = 4, 8, 16, 32, 64


@pytest.mark.parametrize("name", ["resnet18", "mobilenetv2_100", "mobilenetv3_small_100", "pvanet"])
@pytest.mark.parametrize("stride", [4, 64])
def test_freezing_changes_no_output(name, stride):
    torch.manual_seed(0)
    backbone = Backbone(BackboneChoice(name, 32, weights="none"), STRIDES, None)
    pictures = torch.randint(0, 256, (2, 64, 128, 3), dtype=torch.uint8)
    with torch.no_grad():
        for _ in range(20):
            backbone(pictures)  # gives the norms statistics worth folding
        before = backbone.eval()(pictures)
        backbone.freeze(stride)
        torch.testing.assert_close(backbone(pictures), before, atol=2e-3, rtol=2e-3)
    assert [x.shape[2] for x in before] == [16, 8, 4, 2]


def test_only_the_layers_past_the_frozen_stride_learn():
    backbone = Backbone(BackboneChoice("resnet18", 16, frozen=4), STRIDES, None)
    learning = {name.split(".")[1] for name, p in backbone.named_parameters() if p.requires_grad}
    assert learning == {"layer2", "layer3"}


@pytest.mark.parametrize("name", ["mobilenetv2_100", "mobilenetv3_large_100", "convnext_atto"])
def test_no_layer_is_kept_past_the_deepest_stride(name):
    backbone = Backbone(BackboneChoice(name, 16, weights="none"), STRIDES, None)
    backbone(torch.zeros(2, 64, 64, 3, dtype=torch.uint8))[-1].sum().backward()
    assert all(parameter.grad is not None for parameter in backbone.parameters())


def test_pictures_are_normalised_as_the_weights_expect():
    backbone = Backbone(BackboneChoice("resnet18", 4), STRIDES, None).eval()
    pictures = torch.randint(0, 256, (1, 32, 64, 3), dtype=torch.uint8)
    mean, std = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    plain = ((pictures / 255 - mean) / std).permute(0, 3, 1, 2)
    torch.testing.assert_close(backbone(pictures), backbone.stages(plain), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("resnet19", "no model of that name"),
        ("resnet18.nothing", "nothing"),
        ("pvanet", "the hub has no weights"),
        ("vit_tiny_patch16_224", "features at strides"),
    ],
)
def test_an_unusable_backbone_is_named(name, cause):
    with pytest.raises(InputError, match=f"backbone {name}: .*{cause}"):
        Backbone(choice := BackboneChoice(name, 16), STRIDES, None)
        weights_file(choice)


@pytest.mark.parametrize("name", ["resnet50", "mobilenetv2_100", "cspdarknet53", "convnext_atto"])
def test_a_local_file_gives_the_features_that_timm_does(name, tmp_path):
    whole = timm.create_model(name).eval()
    save_file(whole.state_dict(), file := tmp_path / "weights.safetensors")
    backbone = Backbone(BackboneChoice(name, 16), STRIDES, file)
    x = torch.randn(1, 3, 64, 64)
    overlay = {"pretrained_cfg_overlay": {"file": str(file)}}
    theirs = timm.create_model(name, pretrained=True, features_only=True, **overlay).eval()(x)
    theirs = [feature for feature in theirs if 4 <= feature.shape[2] <= 16]
    torch.testing.assert_close(backbone.eval().stages(x), theirs, atol=1e-3, rtol=1e-3)
    with pytest.raises(InputError, match=r"weights\.safetensors: not safetensors weights of"):
        Backbone(BackboneChoice(), STRIDES, file)


def test_a_hub_that_refuses_is_named_however_long_the_environment_would_wait(tmp_path):
    hub = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    Thread(target=hub.serve_forever, daemon=True).start()
    settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}
    code = "from glyphnas.detectors.backbone import *; weights_file(BackboneChoice())"
    environment = os.environ | settings | {"HF_HUB_ETAG_TIMEOUT": "1500000000"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    hub.shutdown()
    assert b"cannot download timm/resnet18.a1_in1k" in done.stderr.splitlines()[-1]
