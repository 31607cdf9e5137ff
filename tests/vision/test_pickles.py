"""No file that the user brings can run code. Each holds a pickle that would make a folder."""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from vlparse_core import VlparseError
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.faster_rcnn import FasterRcnn, read_state_dict
from vlparse_core.vision.npz import NpzExtractor

PIXELS = np.zeros((8, 8, 3), np.uint8)


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.fixture(autouse=True)
def nothing_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pickle.loads(pickle.dumps(MakesAFolder()))
    Path("ran").rmdir()
    yield
    assert not Path("ran").exists()


@pytest.mark.parametrize("zipped", [True, False])
def test_given_weights_are_refused(cpu, monkeypatch, zipped):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    torch.save({"model": MakesAFolder()}, "weights.pth", _use_new_zipfile_serialization=zipped)
    with pytest.raises(VlparseError, match="holds more than tensors"):
        FasterRcnn(cpu, Path("weights.pth")).regions(PIXELS)


def test_the_published_weights_go_through_the_same_reader(cpu, monkeypatch):
    from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights

    monkeypatch.setenv("TORCH_HOME", "torch")
    monkeypatch.setattr(FasterRCNN_ResNet50_FPN_Weights.COCO_V1.value, "url", "file:///absent/coco-0.pth")
    Path("torch/hub/checkpoints").mkdir(parents=True)
    torch.save(MakesAFolder(), "torch/hub/checkpoints/coco-0.pth")
    with pytest.raises(VlparseError, match="holds more than tensors"):
        FasterRcnn(cpu).regions(PIXELS)


def test_tensors_are_read_from_either_format_and_damage_is_named():
    state = {"bias": torch.tensor([1.0, 2.0])}
    save_file(state, "weights.safetensors")
    torch.save({"model": state, "epoch": 3}, "weights.pth")
    for path in map(Path, ("weights.safetensors", "weights.pth")):
        assert read_state_dict(path)["bias"].tolist() == [1, 2]
        path.write_bytes(path.read_bytes()[:-5])
        with pytest.raises(VlparseError, match=f"{path} is no state dict, or is damaged"):
            read_state_dict(path)


WRITERS = [
    lambda file: np.savez(file, boxes=np.array([MakesAFolder()]), features=np.ones((1, 2))),
    lambda file: np.save(file, np.array([MakesAFolder()])),
    lambda file: pickle.dump(MakesAFolder(), file),
]


@pytest.mark.parametrize("write", WRITERS, ids=["npz", "npy", "pickle"])
def test_features_and_shards_are_refused(halves, cpu, write):
    cache = FeatureCache.open_or_create(Path("features"), halves.record)
    for path in (Path("photo.npz"), cache.folder / "regions-0.npy"):
        with path.open("wb") as file:
            write(file)
    with pytest.raises(VlparseError, match=r"photo\.npz is no \.npz file of numbers"):
        NpzExtractor(cpu, Path())
    with pytest.raises(VlparseError, match=r"regions-0\.npy is damaged"):
        FeatureCache(cache.folder)
