"""Files of weights as torchvision publishes them, and as its training scripts save them. The weights are random."""

from argparse import Namespace
from dataclasses import asdict

import pytest
import torch
from safetensors.torch import save_file
from torch.serialization import get_safe_globals, safe_globals
from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights, fasterrcnn_resnet50_fpn
from torchvision.ops import FrozenBatchNorm2d

from vlparse_core import VlparseError
from vlparse_core.store.folder import file_hash
from vlparse_core.vision.extractors import open_extractor, reopen_extractor
from vlparse_core.vision.faster_rcnn import read_state_dict
from vlparse_core.vision.regions import ExtractorRecord


@pytest.fixture(scope="module")
def state():
    return dict(fasterrcnn_resnet50_fpn(weights=None, weights_backbone=None).state_dict())


@pytest.fixture
def published(state, tmp_path, monkeypatch):
    """The file that stands for the COCO weights, where a download would lie."""
    (folder := tmp_path / "hub" / "checkpoints").mkdir(parents=True)
    torch.save(state, path := folder / "coco.pth")
    path = path.rename(folder / f"coco-{file_hash(path)[:8]}.pth")
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    monkeypatch.setattr(FasterRCNN_ResNet50_FPN_Weights.COCO_V1.value, "url", f"file:///absent/{path.name}")
    return path


def eps_of(extractor):
    return {layer.eps for layer in extractor._model.modules() if isinstance(layer, FrozenBatchNorm2d)}


def test_the_coco_weights_have_an_eps_of_0_whether_downloaded_or_given(published, tmp_path, cpu):
    assert eps_of(open_extractor("faster-rcnn", None, cpu)) == {0}
    assert eps_of(open_extractor("faster-rcnn", published.rename(tmp_path / "mine.pth"), cpu)) == {0}


def test_so_has_a_copy_of_them_as_safetensors(state, tmp_path, cpu):
    as_published = {name.replace("rpn.head.conv.0.0.", "rpn.head.conv."): tensor for name, tensor in state.items()}
    for name, tensors, eps in (("coco", as_published, 0), ("mine", state, 1e-5)):
        save_file(tensors, path := tmp_path / f"{name}.safetensors")
        assert eps_of(open_extractor("faster-rcnn", path, cpu)) == {eps}


def test_a_record_of_version_2_keeps_the_eps_that_made_its_features(published, cpu):
    now = open_extractor("faster-rcnn", published, cpu).record
    stored = {key: value for key, value in asdict(now).items() if key not in ("hub_sha256", "norm_eps")}
    then = ExtractorRecord.from_manifest(stored)
    assert eps_of(reopen_extractor(then, "The checkpoint", cpu)) == {1e-5}
    with pytest.raises(VlparseError, match=r"norm_eps 1e-05, not 0\.0"):
        then.check_same(now, "The cache", "this one", "")


def test_a_checkpoint_of_torchvisions_training_script_loads_with_the_usual_eps(state, tmp_path, cpu):
    optimiser = torch.optim.SGD([torch.zeros(1, requires_grad=True)], 0.02, 0.9)
    checkpoint = {
        "model": state,
        "optimizer": optimiser.state_dict(),
        "lr_scheduler": torch.optim.lr_scheduler.MultiStepLR(optimiser, [16, 22]).state_dict(),
        "args": Namespace(data_path="coco", lr_steps=[16, 22], weights=None),
        "epoch": 25,
    }
    torch.save(checkpoint, path := tmp_path / "model_25.pth")
    extractor = open_extractor("faster-rcnn", path, cpu)
    assert torch.equal(extractor._model.backbone.body.conv1.weight, state["backbone.body.conv1.weight"])
    assert eps_of(extractor) == {1e-5}


@pytest.mark.parametrize("allowed", [[], [Namespace]])
def test_reading_leaves_what_torch_allows_as_it_was(tmp_path, allowed):
    torch.save({"model": {}, "args": Namespace()}, path := tmp_path / "model.pth")
    with safe_globals(allowed):
        assert (read_state_dict(path), Namespace in get_safe_globals()) == ({}, bool(allowed))
