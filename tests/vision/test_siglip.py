"""SigLIP's inputs, against those of the library's own processor."""

import numpy as np
import pytest
import torch
from transformers import SiglipImageProcessorPil

from vlparse_core.formats.photo import read_photo
from vlparse_core.syntax.tokeniser import tokenise
from vlparse_core.vision.siglip import Siglip, spelled

# The pieces that transformers' SiglipTokenizer gives, which needs sentencepiece. It pads them to 64 with 1.
PIECES = {
    "A cat's green eyes don't blink.": [262, 266, 6473, 1400, 1741, 443, 278, 17820],
    'An orange-and-white "Tabby", 3.5 years old, isn\'t a T-shirt (or a U.S. café)!': [
        *(299, 4315, 562, 9832, 4173, 1498, 2825, 403, 668, 269, 296, 278, 262, 266, 262, 278, 8658, 286, 262, 266),
        *(382, 14983),
    ],
}


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        (tokenise("It’s a “Dog’s” life — isn’t it?"), "its a dogs life isnt it"),
        (("-LRB-", "two", "dogs", "'", "bowls", "-RRB-", "</s>"), "two dogs bowls s"),
        (("the", "'sand", "box", "'"), "the sand box"),
    ],
)
def test_tokens_are_spelled_as_one_text_without_marks(tokens, text):
    assert spelled(tokens) == text


def test_cosines_are_those_of_the_librarys_own_processor(siglip, parser, capfd):
    ours = parser.cosines.of(["sample:cat"], [*PIECES, *(parser.parse(None, text) for text in PIECES)])
    assert "[transformers]" not in capfd.readouterr().err
    pieces = torch.tensor([own + [1] * (64 - len(own)) for own in PIECES.values()])
    processor = SiglipImageProcessorPil(size={"height": 224, "width": 224})
    with torch.no_grad():
        theirs = parser.cosines.model._model(pieces, **processor(read_photo("sample:cat"), return_tensors="pt"))
    np.testing.assert_allclose(ours, (theirs.image_embeds @ theirs.text_embeds.T).repeat(1, 2), atol=1e-5)


def test_the_end_of_a_long_sentence_counts_as_much_as_its_start(siglip, parser):
    first, second = " ".join(["green cat"] * 20), " ".join(["white cup"] * 20)
    whole, *halves = parser.cosines.model.embed_sentences([f"{first} {second}", first, second])
    np.testing.assert_allclose(whole, np.mean(halves, 0), atol=1e-5)


@pytest.mark.parametrize(("exact", "dtype"), [(False, torch.bfloat16), (True, torch.float32)])
def test_the_image_tower_runs_in_bfloat16_where_the_device_has_it(no_stand_in, cpu, monkeypatch, exact, dtype):
    from transformers import SiglipConfig, SiglipModel

    small = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model, seen = SiglipModel(SiglipConfig(text_config=small, vision_config=small)), []
    model.vision_model.register_forward_pre_hook(
        lambda _, inputs: seen.append((inputs[0].dtype, torch.backends.cudnn.conv.fp32_precision == "ieee"))
    )
    monkeypatch.setattr("vlparse_core.vision.siglip.has_bfloat16", lambda _: True)
    monkeypatch.setattr("vlparse_core.vision.siglip.pretrained", lambda *_: model)
    vectors = Siglip(cpu, exact).embed_photos([np.zeros((224, 224, 3), np.uint8)])
    assert (seen, vectors.dtype) == ([(dtype, exact)], np.float32)
