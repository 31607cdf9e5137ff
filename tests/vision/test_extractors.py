import numpy as np
import pytest
import torch
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator

from vlparse_core import VlparseError
from vlparse_core.vision.extractors import open_extractor, reopen_extractor
from vlparse_core.vision.selective_search import selective_search


def test_moved_weights_are_the_same_extractor_and_changed_ones_are_not(tmp_path, cpu):
    (weights := tmp_path / "weights.pth").write_bytes(b"weights")
    record, moved = open_extractor("faster-rcnn", weights, cpu).record, weights.rename(tmp_path / "moved.pth")
    assert reopen_extractor(record, "The checkpoint", cpu, source=moved).record == record
    moved.write_bytes(b"other weights")
    with pytest.raises(VlparseError, match=r"another extractor.*sha256"):
        reopen_extractor(record, "The checkpoint", cpu, source=moved)


def test_selective_search_offers_a_blank_photo_whole():
    assert np.unique(selective_search(np.zeros((1, 1, 3), np.uint8)), axis=0).tolist() == [[0, 0, 1, 1]]


def test_faster_rcnn_offers_the_whole_photo_where_it_detects_nothing(cpu):

    (backbone := torch.nn.Conv2d(3, 2, 8, 8)).out_channels = 2
    backbone.register_forward_hook(lambda _, __, features: {"0": features})
    extractor = open_extractor("faster-rcnn", None, cpu)
    extractor._model = FasterRCNN(
        backbone, 2, min_size=32, rpn_anchor_generator=AnchorGenerator(), rpn_score_thresh=2
    ).eval()
    assert extractor.regions(np.zeros((4, 6, 3), np.uint8)).proposals == ((0, 0, 6, 4),)
