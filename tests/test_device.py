"""The choice of a device, among pretended GPUs, and the precision of `--exact`."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.nn.functional import conv2d
from torch.nn.modules.module import register_module_forward_pre_hook
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator

from vlparse_core import Parser
from vlparse_core.device import pick_device, precision
from vlparse_core.errors import SetupError
from vlparse_core.ranks import joined
from vlparse_core.structure import Box, Pair
from vlparse_core.vision.extractors import open_extractor

WHEEL = "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120"


@pytest.fixture
def pretend(monkeypatch):
    def gpus(built, *capabilities, name="Tesla"):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
        monkeypatch.setattr(torch.cuda, "get_arch_list", built.split)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capabilities[device.index or 0])
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: name)

    return gpus


@pytest.mark.parametrize(
    ("built", "capability", "chosen"),
    [
        (WHEEL, (6, 1), "cpu"),
        (WHEEL, (7, 0), "cpu"),
        (WHEEL, (7, 5), "cuda"),
        (WHEEL, (8, 9), "cuda"),
        (WHEEL, (12, 1), "cuda"),
        (WHEEL, (11, 0), "cpu"),
        ("sm_80 sm_90", (12, 0), "cpu"),
        ("sm_80 compute_90", (12, 0), "cuda"),
        ("compute_90", (8, 9), "cpu"),
        ("sm_90a compute_90a", (9, 0), "cuda"),
        ("sm_100a compute_100a", (10, 3), "cpu"),
        ("sm_100f", (10, 3), "cuda"),
        ("compute_100f", (12, 0), "cpu"),
        ("gfx90a gfx942", (9, 4), "cuda"),
    ],
)
def test_auto_takes_a_gpu_only_if_torch_has_code_for_it(pretend, built, capability, chosen):
    pretend(built, capability)
    assert pick_device("auto") == torch.device(chosen)


def test_auto_says_once_why_it_takes_the_cpu(pretend, capsys):
    pretend(WHEEL, (7, 0), name="V100")
    assert pick_device("auto") == pick_device("auto")
    (note,) = capsys.readouterr().err.splitlines()
    assert all(part in note for part in ("V100, is sm_70", "kernels only for sm_75, sm_80", "Using the CPU"))


def test_a_named_gpu_without_kernels_is_refused_and_so_is_a_ranks_own(pretend, monkeypatch):
    pretend(WHEEL, (9, 0), (6, 1))
    assert pick_device("cuda:0") == torch.device("cuda:0")
    with pytest.raises(SetupError, match=r"is sm_61.*Install a build of torch for that GPU, or use --device cpu"):
        pick_device("cuda:1")
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(SetupError, match="is sm_61"), joined("cuda"):
        pass


def test_a_gpu_that_cuda_cannot_start_on_is_named(pretend, monkeypatch):
    pretend(WHEEL, (9, 0))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert pick_device("auto") == torch.device("cpu")
    with pytest.raises(SetupError, match="cannot start CUDA"):
        pick_device("cuda")


# In a process of its own, since nothing can put all of torch's settings back to how they start.
SETTINGS = """
import torch
from torch import backends
from vlparse_core.device import precision

OPERATIONS = backends.cudnn.conv, backends.cuda.matmul, backends.mkldnn.conv, backends.mkldnn.matmul

def settings():
    return [one.fp32_precision for one in (*OPERATIONS, backends, backends.cudnn, backends.cudnn.rnn)]

def check():
    before, first, second = settings(), precision(True), precision(True)
    first.__enter__(), second.__enter__(), first.__exit__()  # As two threads may overlap.
    assert settings()[:4] == ["ieee"] * 4, settings()
    assert not backends.cuda.matmul.allow_tf32
    second.__exit__()
    assert settings() == before, (before, settings())

check()
assert backends.cudnn.allow_tf32
backends.fp32_precision = "tf32"
check()
backends.fp32_precision = "none"
assert backends.cuda.matmul.fp32_precision == "none"
backends.cuda.matmul.allow_tf32 = True
check()
assert backends.cuda.matmul.allow_tf32
torch.set_float32_matmul_precision("medium")
check()
assert torch.get_float32_matmul_precision() == "medium"
backends.cudnn.conv.fp32_precision = "tf32"
check()
"""


def test_exact_switches_off_tf32_however_it_was_set_and_then_restores_it():
    done = subprocess.run([sys.executable, "-c", SETTINGS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def precisions():
    """cuDNN's setting for convolutions at each call of any layer."""
    seen = set()
    with register_module_forward_pre_hook(lambda *_: seen.add(torch.backends.cudnn.conv.fp32_precision)):
        yield seen


class Patches(torch.nn.Module):
    def forward(self, _):
        return SimpleNamespace(last_hidden_state=torch.ones(1, 1 + 24 * 24, 2))


def small_faster_rcnn():
    (backbone := torch.nn.Conv2d(3, 2, 8, 8)).out_channels = 2
    backbone.register_forward_hook(lambda _, __, features: {"0": features})
    return FasterRCNN(backbone, 2, min_size=32, rpn_anchor_generator=AnchorGenerator()).eval()


@pytest.mark.parametrize(("exact", "expected"), [(True, "ieee"), (False, "tf32")])
@pytest.mark.parametrize(("name", "model"), [("faster-rcnn", small_faster_rcnn), ("selective-search", Patches)])
def test_exact_reaches_the_other_extractors(precisions, cpu, name, model, exact, expected):
    extractor = open_extractor(name, None, cpu, exact)
    extractor._model = model()
    extractor.regions(np.zeros((8, 8, 3), np.uint8), [Box(0, 0, 4, 4)])
    assert (precisions, torch.backends.cudnn.conv.fp32_precision) == ({expected}, "tf32")


def test_exact_reaches_the_detector_and_the_model(detector, precisions):
    parser, tokens, tags = Parser.load(device="cpu", exact=True), ("A", "cat"), ("DT", "NN")
    parser.parse("sample:cat", tokens, tags=tags)
    parser.parse_all([Pair(tokens=tokens, tags=tags)])
    parser.grammar([(tokens, tags)])
    parser.features.phrase_vectors(["a dog"])
    assert (precisions, torch.backends.cudnn.conv.fp32_precision) == ({"ieee"}, "tf32")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_an_exact_convolution_on_cuda_keeps_the_digits_that_tf32_drops():
    photos, filters = torch.randn(2, 8, 64, 32, 32, generator=torch.Generator().manual_seed(0)).cuda()
    with precision(True):
        found = conv2d(photos, filters[..., :3, :3])
    torch.testing.assert_close(
        found.double(), conv2d(photos.double(), filters[..., :3, :3].double()), atol=2e-3, rtol=0
    )
