from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from vlparse_core import Parser, VlparseError
from vlparse_core.formats.photo import photo_bytes
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.structure import Box
from vlparse_core.structure.sentence import PENN_TAGS
from vlparse_core.structure.tree import check_tree

# Read off the 600 by 400 coffee photo.
CUP, SPOON = Box(170, 15, 412, 310), Box(322, 65, 428, 328)


def test_words_alone_give_a_tree_with_punctuation_on_the_root_word(parser):
    parse = parser.parse(None, "A big, brown dog chases a ball.")
    assert parse.heads == (5, 5, 6, 5, 6, 0, 8, 6, 6)
    assert [node.label for node in parse.scene_graph] == ["big", "brown", "dog", "chases", "ball"]
    assert not any(aligned.type or aligned.boxes for aligned in parse.alignments)
    assert not np.array(parse.head_posteriors)[:, [3, 9]].any()


@given(st.lists(st.sampled_from([*sorted(PENN_TAGS), *["NN", "IN", "JJ", "VBG"] * 6]), min_size=1, max_size=12))
def test_any_tags_give_one_tree_whose_posteriors_sum_to_one(parser, tags):
    parse = parser.parse(None, ["x"] * len(tags), tags=tags)
    check_tree(parse.heads)
    assert parse.heads.count(0) == 1
    np.testing.assert_allclose(np.sum(parse.head_posteriors, 1), 1, atol=1e-6)
    assert ElementTree.fromstring(parse.svg()).tag.endswith("svg")


def test_nouns_find_their_boxes(detector, parser):
    parse = parser.parse("sample:coffee", "A silver spoon lies beside a cup.")
    spoon, cup = parse.alignments[2].boxes[0], parse.alignments[6].boxes[0]
    assert min(spoon.iou(SPOON), cup.iou(CUP)) > 0.5
    assert (parse.alignments[1].type, parse.alignments[1].boxes) == ("attribute", (spoon,))
    assert (parse.alignments[4].type, parse.alignments[4].boxes) == ("relationship", (spoon, cup))
    assert "<image" in parse._repr_svg_()


def test_given_heads_are_kept_and_given_boxes_are_the_only_ones(detector, parser):
    parse = parser.parse("sample:coffee", ["spoon", "and", "cup"], heads=[2, 0, 2], boxes=[CUP, SPOON])
    assert parse.heads == (2, 0, 2)
    assert parse.head_posteriors == ((0, 0, 1, 0), (1, 0, 0, 0), (0, 0, 1, 0))
    assert [aligned.boxes for aligned in parse.alignments] == [(SPOON,), (), (CUP,)]


def test_given_relationships_overrule_the_detector(detector, parser):
    def boxes(relationship):
        parse = parser.parse("sample:coffee", "A spoon near a cup", boxes=[CUP, SPOON], relationships=[relationship])
        return parse.alignments[2].boxes

    assert (boxes([1, 0]), boxes([0, 1])) == ((SPOON, CUP), (CUP, SPOON))


def test_the_label_free_model_finds_a_cat_without_the_text_tower(detector, monkeypatch):
    parser = Parser.load("label-free", device="cpu")
    parser.features.regions("sample:cat")  # The confidences come from a fixed list of nouns, and not from the caption.
    monkeypatch.setattr(parser.features.extractor, "embed_phrases", lambda _: pytest.fail("used the text tower"))
    assert parser.parse("sample:cat", "A striped cat.").alignments[2].boxes[0].iou(Box(0, 0, 451, 300)) > 0.5


def test_arrays_stand_for_lists(parser):
    given = {"caption": ["dogs", "bark"], "tags": ["NNS", "NN"], "heads": [0, 1]}
    assert parser.parse(None, **{key: np.array(value) for key, value in given.items()}) == parser.parse(None, **given)


@pytest.mark.parametrize("caption", ["?!", "Running", "the"])
def test_a_caption_with_no_object_still_parses_with_a_photo(detector, parser, caption):
    parse = parser.parse("sample:coffee", caption)
    assert (parse.heads[0], parse.alignments[0].type) == (0, None)


def test_the_same_photo_is_detected_once(tmp_path, halves):
    features, photo = FeatureProvider(halves, halves), halves.draw(tmp_path / "a.png", 1, 2)
    assert features.regions(photo) is features.regions(photo_bytes(photo))
    assert features.regions(halves.draw(tmp_path / "a.png", 3, 2)).features[0].argmax() == 3
    assert halves.calls == 2


@pytest.mark.parametrize(
    ("photo", "caption", "given", "message"),
    [
        (None, " \n", {}, "caption is empty"),
        (None, "dog " * 251, {}, "251 tokens and the limit is 250"),
        (None, "a dog", {"tags": ["DT"]}, "2 tokens but 1 tags"),
        (None, "a dog", {"tags": ["DT", "NOM"]}, "'NOM' is not a Penn tag"),
        ("sample:cat", "a cat", {"boxes": [[9, 9, 50, 50]], "relationships": [[0, 1]]}, "among the 1 given boxes"),
        (None, "a dog", {"heads": [2, 1]}, "cycle"),
        (None, "a dog", {"boxes": [[0, 0, 1, 1]]}, "boxes but no photo"),
        (None, None, {}, "caption as a text or as a list of strings"),
        (None, "a dog", {"tags": ["DT", None]}, "tags as a list of strings"),
        (None, "a dog", {"heads": [None, 0]}, "whole numbers"),
        (np.zeros((9, 9, 3)), "a dog", {}, "path or a file's bytes, not as ndarray"),
        ("sample:cat", "a cat", {"boxes": [1, 1, 90, 90]}, "each of four numbers"),
        ("sample:cat", "a cat", {"boxes": [[0.1, 0.2, 0.5, 1]]}, "shares of the photo"),
        (b"words", "a dog", {}, "not a photo"),
        ("sample:cat", "a cat", {"boxes": [[9, 9, 5, 5]]}, "is not a box"),
        ("sample:cat", "a cat", {"boxes": [[900, 0, 950, 5]]}, "outside the 451 × 300 photo"),
    ],
)
def test_bad_input_names_its_cause(parser, photo, caption, given, message):
    with pytest.raises(VlparseError, match=message):
        parser.parse(photo, caption, **given)


@pytest.mark.parametrize(
    ("options", "message"), [({"checkpoint": "best"}, "no checkpoint best.*default"), ({"device": "tpu"}, "no device")]
)
def test_an_unknown_checkpoint_or_device_lists_the_choices(options, message):
    with pytest.raises(VlparseError, match=message):
        Parser.load(**options)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_parses_like_the_cpu(detector, parser):
    here, there = (
        one.parse("sample:coffee", "A spoon beside a cup.") for one in (parser, Parser.load(device="cuda", exact=True))
    )
    assert here.heads == there.heads
    assert here.alignments[1].boxes[0].iou(there.alignments[1].boxes[0]) > 0.95
