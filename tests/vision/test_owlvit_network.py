"""Our pass through OWL-ViT, and what else spares a slow import, against the libraries' own."""

import numpy as np
import pytest
import torch
from skimage.color import rgb2lab
from torch.nn.functional import normalize
from torchvision.ops import box_convert, nms
from transformers import CLIPTokenizer, OwlViTConfig, OwlViTForObjectDetection

from vlparse_core.vision.colours import cielab
from vlparse_core.vision.download import OWL_VIT, model_folder
from vlparse_core.vision.owlvit import NOUN_VECTORS, NOUNS, OwlVit
from vlparse_core.vision.owlvit_network import OwlVitNetwork, PieceTokeniser
from vlparse_core.vision.patches import unsuppressed

SMALL = {"hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 2, "num_attention_heads": 4}


@torch.no_grad()
def test_a_small_model_with_random_weights_gives_the_librarys_boxes_and_logits(tmp_path, cpu):
    torch.manual_seed(0)
    config = OwlViTConfig(text_config=SMALL, vision_config=SMALL | {"image_size": 96}, projection_dim=16)
    model = OwlViTForObjectDetection(config).eval()
    for weight in model.parameters():
        weight.normal_(0, 0.3)
    model.save_pretrained(tmp_path)
    photos, texts = torch.randn(2, 3, 96, 96), [[49406, 320, 1929, 49407], [49406, 9, 49407]]
    pieces = torch.tensor([texts[0], [*texts[1], 0]] * 2)
    theirs = model(pieces, photos, (pieces > 0).long())

    network = OwlVitNetwork(tmp_path, cpu)
    corners, features, shift, scale = network.detect(photos)
    torch.testing.assert_close(corners, box_convert(theirs.pred_boxes, "cxcywh", "xyxy").clamp(0, 1))
    torch.testing.assert_close(vectors := network.embed(texts), normalize(theirs.text_embeds[0], dim=-1))
    logits = (features @ vectors.T + shift[..., None]) * scale[..., None]
    torch.testing.assert_close(logits, theirs.logits, atol=1e-4, rtol=1e-4)


def test_texts_are_cut_into_the_librarys_pieces(detector):
    ours = PieceTokeniser(folder := model_folder(OWL_VIT))
    theirs = CLIPTokenizer.from_pretrained(folder, truncation_side="left")
    texts = [
        "a Dog's\u00a0 bowl",
        "wow!?! 1950s",
        "cafe\u0301 naïve 猫 🐕‍🦺",
        "",
        " \n\t",
        "x<|endoftext|>y <|STARTOFTEXT|>",
    ]
    for text in [*texts, "a black-and-white, they'll-go " * 9, "?<|endoftext|>", "İ ß ǅ \x00\x1f\u200b"]:
        assert ours.marked(text, 14) == theirs(text, truncation=True, max_length=16).input_ids, text


def test_the_shipped_vectors_of_the_nouns_are_the_text_towers(detector, cpu):
    shipped, some = np.load(NOUN_VECTORS), [f"a {noun}" for noun in NOUNS[::7]]
    assert len(shipped) == len(NOUNS)
    np.testing.assert_allclose(shipped[::7], OwlVit(cpu, exact=True).embed_phrases(some), atol=1e-5)


@pytest.mark.parametrize("count", [5, 500])
def test_suppression_keeps_the_boxes_that_torchvision_keeps(count):
    chance = np.random.default_rng(0)
    corners, confidence = chance.random((300, 2), np.float32), chance.random(300, np.float32)
    boxes = np.hstack([corners, corners + chance.random((300, 2), np.float32)])
    boxes[:9, 2:] = boxes[:9, :2]
    theirs = nms(torch.from_numpy(boxes), torch.from_numpy(confidence), 0.6)
    assert unsuppressed(boxes, confidence, 0.6, count) == theirs[:count].tolist()


def test_colours_are_converted_as_scikit_image_does():
    colours = np.random.default_rng(0).random((200, 3)) ** 3
    np.testing.assert_allclose(cielab(colours), rgb2lab(colours), atol=1e-9)
