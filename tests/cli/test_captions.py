"""Captions as people type them, through `Parser`, `parse` and `predict`."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

from vlparse_core import Parser, VlparseError
from vlparse_core.models.batch import caption_row, texts_to_embed
from vlparse_core.models.config import ModelConfig
from vlparse_core.store.run import Run
from vlparse_core.structure import Failure
from vlparse_core.structure.tree import check_tree
from vlparse_core.syntax.analyser import analyse
from vlparse_core.training.recipe import PRESETS

TOKENS = {
    "Dog": "Dog",
    "?!…": "? ! …",
    "A dog runs. A cat sleeps.": "A dog runs . A cat sleeps .",
    "A man’s “red” hat": "A man ’s “ red ” hat",
    "A dog 🐶 with 👨‍👩‍👧❤️": "A dog 🐶 with 👨‍👩‍👧 ❤️",
    "一只狗在草地上奔跑。": "一只狗在草地上奔跑 。",
    "कुत्ता घास पर दौड़ता है।": "कुत्ता घास पर दौड़ता है ।",
    "\u200fكلب يركض على العشب\u200f.": "كلب يركض على العشب .",
    f"A {'x' * 78} dog": f"A {'x' * 78} dog",
}
REFUSED = {
    "": "The caption is empty",
    " \u200b\u200f": "The caption is empty",
    "dog " * 400: "400 tokens and the limit is 250",
    "dog " * 250_000: "1,000,000 characters and the limit is 50,000",
    "x" * 1_000_000: "1,000,000 characters and the limit is 50,000",
}


@pytest.mark.filterwarnings("ignore:The caption does not look like English")
@pytest.mark.parametrize(("caption", "tokens"), TOKENS.items(), ids=range(len(TOKENS)))
def test_an_untidy_caption_keeps_its_words_and_gives_a_tree_a_sentence_that_draws(detector, parser, caption, tokens):
    parse = parser.parse("sample:coffee", caption)
    check_tree(parse.heads)
    assert (list(parse.tokens), parse.heads.count(0)) == (tokens.split(), tokens.count(" . ") + 1)
    np.testing.assert_allclose(np.sum(parse.head_posteriors, 1), 1, atol=1e-6)
    drawn = "".join(ElementTree.fromstring(parse.svg()).itertext())
    assert all(token in drawn for token in parse.tokens)


def test_two_sentences_keep_their_own_subjects(parser):
    heads = parser.parse(None, "A dog runs. A cat sleeps.").heads
    assert (heads[:2], heads[4:6]) == ((2, 3), (6, 7))


def test_curly_quotes_give_the_same_parse_as_straight_ones(parser):
    straight = parser.parse(None, "It's a man's dog that doesn't wear a \"red\" 'hat'.")
    curly = parser.parse(None, "It’s a man’s dog that doesn’t wear a “red” ‘hat’.")
    assert (curly.tags, curly.heads, curly.head_posteriors) == (straight.tags, straight.heads, straight.head_posteriors)


@pytest.mark.parametrize("mark", ["'", "’"])
def test_either_apostrophe_finds_the_vocabularys_word_and_the_same_vector(mark):
    caption = analyse(["It", f"{mark}s"], ["PRP", "VBZ"], "en")
    assert [caption_row(caption, {known: 7}, ModelConfig()).words[1, 0] for known in ("'s", "’s")] == [7, 7]
    assert texts_to_embed(caption, PRESETS["paper"].model)[2] == "'s"


@pytest.mark.parametrize(
    ("caption", "message"),
    [*REFUSED.items(), (["x" * 60_000], "60,000 characters"), ("A caf\udce9", "Character 6 of the caption is broken")],
    ids=range(len(REFUSED) + 2),
)
def test_a_refused_caption_names_its_cause_before_the_photo_is_read(parser, caption, message):
    with pytest.raises(VlparseError, match=message):
        parser.parse("nowhere.jpg", caption)


@pytest.mark.parametrize("command", ["parse", "predict"])
def test_a_batch_keeps_the_good_captions_and_names_each_bad_one(vlparse, parser, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Parser, "load", lambda *_: parser)
    rows = [json.dumps({"id": number, "text": text}) for number, text in enumerate([*REFUSED, *TOKENS])]
    (tmp_path / "pairs.jsonl").write_text("\n".join(rows))
    status, _, errors = vlparse(command, *["--input"] * (command == "parse"), "pairs.jsonl", "--output", "out")
    if command == "parse":
        found = [json.loads(line).get("tokens") for line in (tmp_path / "out").read_text("utf-8").splitlines()]
    else:
        found = [None if isinstance(one, Failure) else list(one.tokens) for one in Run.open(tmp_path / "out").parses()]
    assert (status, found) == (3, [None] * len(REFUSED) + [tokens.split() for tokens in TOKENS.values()])
    assert all(cause in errors for cause in REFUSED.values())
