"""What the shipped grammars make of the kinds of caption that visitors type, from words alone."""

import numpy as np
import pytest
import torch

from benchmarks import hard_captions
from vlparse_core import Parser
from vlparse_core.structure import Constraints, NodeType

NAMES = ("default", "supervised")
GRAPHS = {
    "A man rides a horse with a white mane.": ["man rides horse", "horse with mane"],
    "A woman cuts a cake with a knife.": ["woman cuts cake", "woman with knife"],
    "A boy kicks a ball and a girl eats an apple.": ["boy kicks ball", "girl eats apple"],
    "A man and a woman ride a horse.": ["man ride horse", "woman ride horse"],
    "A boy holds a kite and a ball.": ["boy holds kite", "boy holds ball"],
    "The dog is not on the sofa.": ["! dog on sofa"],
    "A street with no cars.": ["! street with cars"],
    "The woman's dog chases a ball.": ["woman 's dog", "dog chases ball"],
    "A plate with a sandwich on it.": ["plate with sandwich", "sandwich on plate"],
    "A lot of birds on a wire.": ["birds on wire"],
    "The cup to the left of the laptop.": ["cup to laptop"],
    "The image shows a cat sitting on a floor.": ["cat on floor"],
    "Behind the fence stands a tall giraffe.": ["giraffe behind fence"],
    "two pets on a sofa 😍": ["pets on sofa"],
}


@pytest.fixture(scope="module", params=NAMES)
def shipped(request):
    return Parser.load(request.param, "cpu")


@pytest.mark.parametrize("caption", GRAPHS)
def test_a_caption_has_its_relationships_and_no_other_object(shipped, caption):
    parse = shipped.parse(None, caption)
    word = dict(enumerate(map(str.lower, parse.tokens), 1))
    found = [
        "! " * node.negated + f"{word[node.subject]} {word[node.head]} {word[node.object]}"
        for node in parse.scene_graph
        if node.type == NodeType.RELATIONSHIP
    ]
    assert sorted(found) == sorted(GRAPHS[caption])
    objects = {word[node.head] for node in parse.scene_graph if node.type == NodeType.OBJECT}
    assert objects == {name for fact in GRAPHS[caption] for name in fact.split()[-3::2]}


@pytest.mark.parametrize("name", NAMES)
def test_whole_graphs_of_the_hard_captions_reach_their_floor(name):
    captions = hard_captions.read_captions("dev")
    right, _ = hard_captions.score(captions, hard_captions.parse_captions(captions, name))["all"]
    assert right >= 145


def test_an_attachment_that_words_leave_open_is_less_sure_than_an_article():
    parse = Parser.load(device="cpu").parse(None, "A man watches a woman with a camera.")
    assert parse.arc_posterior(6) < 0.9 < parse.arc_posterior(7)


def test_only_the_supervised_parser_gives_relations_and_they_follow_a_forced_arc():
    parser = Parser.load("supervised", "cpu")
    assert Parser.load(device="cpu").parse(None, "A dog runs.").relations is None
    assert parser.parse(None, "A dog runs. It barks.").relations == (
        "det",
        "nsubj",
        "root",
        "punct",
        "nsubj",
        "root",
        "punct",
    )
    assert parser.what_if(None, "A dog runs.", Constraints().forcing(0, 2)).relations[1] == "root"


@pytest.mark.parametrize("emoji", ["😍", "👍🏽", "❤️", "🇫🇷", "👨‍👩‍👧"])
def test_an_emoji_is_punctuation(shipped, emoji):
    parse = shipped.parse(None, f"{emoji} a puppy {emoji}")
    assert (parse.heads, parse.is_punctuation(1), parse.is_punctuation(4)) == ((3, 3, 0, 3), True, True)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", NAMES)
def test_words_parse_alike_on_cuda(name):
    on_cpu, on_cuda = (Parser.load(name, device, exact=True) for device in ("cpu", "cuda"))
    for caption in GRAPHS:
        one, other = on_cpu.parse(None, caption), on_cuda.parse(None, caption)
        assert (one.heads, one.relations) == (other.heads, other.relations)
        np.testing.assert_allclose(one.head_posteriors, other.head_posteriors, atol=2e-3)
