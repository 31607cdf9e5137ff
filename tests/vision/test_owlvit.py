import numpy as np
import pytest
import torch
from PIL import Image
from transformers import CLIPTokenizer, OwlViTForObjectDetection, OwlViTImageProcessorPil

from vlparse_core.formats.photo import read_photo
from vlparse_core.structure import Box
from vlparse_core.vision.download import model_folder
from vlparse_core.vision.extraction import extract
from vlparse_core.vision.owlvit import OWLVIT
from vlparse_core.vision.regions import photo_key


def test_boxes_and_logits_agree_with_the_librarys_own_detection(detector, parser):
    pixels, folder = read_photo("sample:coffee"), model_folder(OWLVIT.model)
    with torch.no_grad():
        theirs = OwlViTForObjectDetection.from_pretrained(folder)(
            **CLIPTokenizer.from_pretrained(folder)(["a spoon"], return_tensors="pt"),
            **OwlViTImageProcessorPil(size={"height": 768, "width": 768})(pixels, return_tensors="pt"),
        )
    x, y, width, height = (theirs.pred_boxes[0, theirs.logits.argmax()] * torch.tensor([600, 400] * 2)).tolist()

    regions = parser.features.regions("sample:coffee")
    logits = (
        regions.features @ parser.features.extractor.embed_phrases(["a spoon"])[0] + regions.shift
    ) * regions.scale
    assert len(regions.proposals) == 50
    assert (
        regions.proposals[logits.argmax()].iou(Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)) > 0.95
    )
    assert logits.max() == pytest.approx(theirs.logits.max().item(), abs=0.2)
    assert np.all(np.diff(regions.confidence) <= 0)


def test_one_white_pixel_with_nothing_to_detect_still_parses_and_draws(detector, parser, tmp_path):
    Image.new("RGB", (1, 1), "white").save(tmp_path / "blank.png")
    parse = parser.parse(tmp_path / "blank.png", "A dog on a mat")
    assert parse.heads == (2, 0, 2, 5, 3)
    assert all(box.is_proper and min(box) >= 0 and max(box) <= 1 for box in parse.proposals)
    assert parse.alignments[1].boxes[0] in parse.proposals
    assert "<image" in parse.svg()


def test_a_batch_of_photos_gets_each_ones_own_regions(detector, parser, tmp_path, monkeypatch):
    photos, given = ["sample:coffee", str(tmp_path / "lost.png"), "sample:cat"], [Box(10, 10, 200, 200)]
    monkeypatch.setattr(extractor := parser.features.extractor, "batch_size", 2)
    found = dict(extract(photos, {"sample:cat": given}, extractor, (), problems := []))
    for photo, boxes in (("sample:coffee", None), ("sample:cat", given)):
        alone, batched = parser.features.regions(photo, boxes), found[photo_key(photo, boxes)]
        np.testing.assert_allclose(batched.boxes, alone.boxes, atol=0.05)
        np.testing.assert_allclose(batched.features, alone.features, atol=1e-4)
    assert ["lost.png" in problem for problem in problems] == [True]
