from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.hard_captions import HardCaption, is_right, read_captions, score
from benchmarks.hard_captions.__main__ import main
from vlparse_core.structure import Failure, JointParse, Node, NodeType
from vlparse_core.syntax.tokeniser import tokenise, word_of

CAPTION = HardCaption("negation", "A red Hen is not sitting on a hay bale", (("hen", "red"), ("hen", "!on", "bale")))
HEN = Node(3, NodeType.OBJECT, "hen", (3,), 3)
BALE = Node(10, NodeType.OBJECT, "hay bale", (9, 10), 10)
RED = Node(2, NodeType.ATTRIBUTE, "red", (2,), 2, of=3)
ON = Node(6, NodeType.RELATIONSHIP, "sitting on", (6, 7), 6, subject=3, object=10, negated=True)
WRONG = {
    "wrong direction": (HEN, BALE, RED, replace(ON, subject=10, object=3)),
    "missing negation": (HEN, BALE, RED, replace(ON, negated=False)),
    "extra negation": (HEN, BALE, replace(RED, negated=True), ON),
    "missing key word": (HEN, BALE, RED, replace(ON, tokens=(6,))),
    "wrong owner": (HEN, BALE, replace(RED, of=10), ON),
    "missing attribute": (HEN, BALE, ON),
    "extra object": (HEN, BALE, RED, ON, Node(9, NodeType.OBJECT, "hay", (9,), 9)),
    "repeated object": (HEN, BALE, RED, ON, replace(HEN, id="again")),
    "repeated relationship": (HEN, BALE, RED, ON, replace(ON, id="again")),
}


def parse_with(*nodes):
    tokens = tokenise(CAPTION.text)
    return JointParse(tokens=tokens, heads=(None,) * len(tokens), scene_graph=nodes)


def test_the_expected_graph_is_right_in_any_order():
    assert is_right(CAPTION, parse_with(ON, BALE, RED, HEN))


@pytest.mark.parametrize("fault", WRONG)
def test_one_fault_makes_the_whole_graph_wrong(fault):
    assert not is_right(CAPTION, parse_with(*WRONG[fault]))


def test_the_score_counts_by_kind_and_a_failure_is_wrong():
    right = parse_with(HEN, BALE, RED, ON)
    scores = score([CAPTION, CAPTION, replace(CAPTION, kind="framing")], [right, Failure(1, "Too long."), right])
    assert scores == {"negation": (1, 2), "framing": (1, 1), "all": (2, 3)}


@pytest.mark.parametrize("split", ["dev", "test"])
def test_a_set_has_fifteen_captions_of_ten_kinds_with_facts_in_their_own_words(split):
    captions = read_captions(split)
    assert list(Counter(caption.kind for caption in captions).values()) == [15] * 10
    for caption in captions:
        assert {len(fact) for fact in caption.facts} <= {1, 2, 3}
        assert len(set(caption.facts)) == len(caption.facts) > 0
        words = {word.removeprefix("!") for fact in caption.facts for word in fact}
        assert words <= set(map(word_of, tokenise(caption.text)))


def test_no_caption_comes_twice_in_the_two_sets():
    assert len({caption.text.lower() for split in ("dev", "test") for caption in read_captions(split)}) == 300


def test_the_misses_of_the_test_set_are_refused(capsys):
    with pytest.raises(SystemExit):
        main(["test", "--misses"])
    assert "Use dev" in capsys.readouterr().err
