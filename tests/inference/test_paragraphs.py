"""Texts of several sentences, and captions in other languages. Photos have generated features."""

import warnings
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.generated_corpus import RandomExtractor
from vlparse_core import Parser, VlparseError
from vlparse_core.inference import batch, decoding, encoded
from vlparse_core.inference.batch import parse_source
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.inference.source import Source
from vlparse_core.structure import Constraints, Node, NodeType, Pair
from vlparse_core.syntax.language import LanguageWarning

PARTS = ("A brown dog chases a ball.", "Two cats sleep on a sofa near a lamp!", "A bird sings.")
TEXT, SPANS, PHOTO = " ".join(PARTS), ((1, 7), (8, 17), (18, 21)), "sample:cat"


@pytest.fixture
def seeing(parser, cpu):
    features = FeatureProvider(extractor := RandomExtractor(), extractor)
    return Parser(parser._model, features, cpu, {})


def test_each_sentence_gets_the_tree_that_it_has_alone(parser):
    whole = parser.parse(None, TEXT)
    assert (whole.sentences, whole.heads.count(0)) == (SPANS, 3)
    np.testing.assert_allclose(np.sum(whole.head_posteriors, 1), 1, atol=1e-6)
    for span, alone in zip(SPANS, (parser.parse(None, part) for part in PARTS), strict=True):
        own = whole.sentence(span)
        assert (own.tokens, own.tags, own.heads, alone.sentences) == (alone.tokens, alone.tags, alone.heads, None)
        assert [node.label for node in own.scene_graph] == [node.label for node in alone.scene_graph]
        np.testing.assert_allclose(own.head_posteriors, alone.head_posteriors, atol=1e-5)


def test_each_sentence_is_grounded_as_it_is_alone_where_nothing_is_shared(seeing):
    whole = seeing.parse(PHOTO, TEXT)
    for span, alone in zip(SPANS, (seeing.parse(PHOTO, part) for part in PARTS), strict=True):
        own = whole.sentence(span)
        assert alone.has_boxes and [one.boxes for one in own.alignments] == [one.boxes for one in alone.alignments]
        np.testing.assert_allclose(own.head_posteriors, alone.head_posteriors, atol=1e-4)


def test_a_relationship_may_have_its_subject_in_an_earlier_sentence(seeing, monkeypatch):
    graph = (
        Node(2, NodeType.OBJECT, "dog", (2, 5), 2),
        Node(7, NodeType.RELATIONSHIP, "sits on", (6, 7), 7, subject=2, object=9),
        Node(9, NodeType.OBJECT, "rug", (9,), 9),
    )
    monkeypatch.setattr(decoding, "read_scene_graph", lambda *_: graph)
    regions = seeing.features.regions(PHOTO)
    given = boxes = regions.proposals
    monkeypatch.setattr(seeing.features, "regions", lambda *_: regions)
    for subject, target in ((0, 2), (2, 1)):
        parse = seeing.parse(PHOTO, "A dog barks. It sits on a rug.", boxes=given, relationships=[(subject, target)])
        assert parse.alignment(7).boxes == (boxes[subject], boxes[target])
        assert parse.alignment(2).boxes == parse.alignment(5).boxes == (boxes[subject],)


def test_no_chart_is_wider_than_a_sentence(seeing, monkeypatch):
    widths, best_trees = [], encoded._best_trees

    def noting(trees, *rest):
        widths.append(trees.marginals.shape[1])
        return best_trees(trees, *rest)

    monkeypatch.setattr(encoded, "_best_trees", noting)
    assert len(seeing.parse(PHOTO, " ".join([TEXT] * 15)).tokens) == 315
    assert max(widths) == 9


def test_tokens_are_split_only_where_the_caller_says(parser):
    whole = parser.parse(None, TEXT)
    assert parser.parse(None, whole.tokens).heads.count(0) == 1
    assert parser.parse(None, whole.tokens, sentences=whole.sentences) == whole
    with pytest.raises(VlparseError, match="cover tokens 1 to 21"):
        parser.parse(None, whole.tokens, sentences=[(1, 7), (9, 21)])


def test_given_heads_are_kept_whether_or_not_they_join_the_sentences(parser):
    apart, joined = (2, 0, 2, 5, 0, 5), (2, 0, 2, 5, 2, 2)
    parses = [parser.parse(None, "Dogs run. Cats sit.", heads=heads) for heads in (apart, joined)]
    assert [(one.heads, one.sentences) for one in parses] == [(apart, ((1, 3), (4, 6))), (joined, None)]
    assert all(one.arc_posterior(token) == 1 for one in parses for token in range(1, 7))


def test_a_batch_keeps_each_text_with_its_own_sentences(seeing, monkeypatch):
    monkeypatch.setattr("vlparse_core.inference.parser._WAITING_SENTENCES", 3)
    texts = [TEXT, PARTS[2], " ".join(PARTS[::-1]), "", " ".join(PARTS[:2])]
    parses = seeing.parse_all([Pair(number, text, image=PHOTO) for number, text in enumerate(texts)])
    assert [one.id for one in parses] == [0, 1, 2, 3, 4] and "empty" in parses[3].error
    for number in (0, 1, 2, 4):
        alone = replace(seeing.parse(PHOTO, texts[number]), id=number)
        assert (parses[number].heads, parses[number].scene_graph) == (alone.heads, alone.scene_graph)


def test_long_captions_come_in_small_chunks():
    pairs = [Pair(tokens=("a",) * 1000)] * 7 + [Pair(text="A dog.")] * 500
    assert [len(chunk) for chunk in batch._own_chunks(pairs, 256, batch.ALONE)] == [3, 3, 157, 256, 88]


def test_a_wish_changes_its_own_sentence_alone(parser):
    before = parser.parse(None, TEXT)
    wishes = Constraints().forcing(0, 9, SPANS).forcing(0, 3, SPANS).forcing(0, 13, SPANS).forbidding(3, 19)
    after = parser.what_if(None, TEXT, wishes)
    assert [token for token, head in enumerate(after.heads, 1) if not head] == [3, 13, 20]
    assert (after.sentences, after.heads[17:]) == (SPANS, before.heads[17:])


@pytest.mark.parametrize(
    ("arc", "message"), [((4, 9), "Token 9 is in sentence 2, and token 4 in sentence 1"), ((4, 30), "21 tokens")]
)
def test_an_arc_cannot_be_forced_out_of_its_sentence(parser, arc, message):
    with pytest.raises(VlparseError, match=message):
        parser.what_if(None, TEXT, Constraints(forced=(arc,)))


def test_posteriors_are_of_one_sentence(seeing):
    second, alone = seeing.posteriors(PHOTO, TEXT, sentence=2), seeing.posteriors(PHOTO, PARTS[1])
    assert second.decoded.parse.tokens == alone.decoded.parse.tokens
    assert second.best_trees(1)[0][0] == alone.best_trees(1)[0][0]
    assert second.region_posteriors().keys() == alone.region_posteriors().keys() != set()
    for token, own in second.region_posteriors().items():
        np.testing.assert_allclose(own, alone.region_posteriors()[token], atol=1e-4)
    with pytest.raises(VlparseError, match="no sentence 4"):
        seeing.posteriors(PHOTO, TEXT, sentence=4)


def test_another_language_is_parsed_with_a_warning(parser):
    with pytest.warns(LanguageWarning, match="does not look like English") as caught:
        assert parser.parse(None, "Un chien court.").heads.count(0) == 1
    assert caught[0].filename == __file__
    with pytest.warns(LanguageWarning, match="1 of 2 captions does not"):
        parser.parse_all([Pair(text="Ein Hund rennt."), Pair(text=TEXT)])
    with warnings.catch_warnings(action="error", category=LanguageWarning):
        parser.parse(None, TEXT)


def test_a_source_gets_one_warning_that_counts(parser, capsys):
    pairs = [Pair(text="Ein Hund"), Pair(text="A dog")] * 150
    with warnings.catch_warnings(action="error", category=LanguageWarning):
        list(parse_source(parser, Source(pairs, None, None)))
    assert (said := capsys.readouterr().err).count("Warning") == 1
    assert "150 of 300 captions do not look like English" in said
