"""Filters, reasons and samples, on planted errors. Other counts come from plain loops over the gold."""

from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.in_memory import analyse, picked
from tests.planted import CAUSES, WRONG_HEADS, gold, perfect, places, planted
from vlparse_core import VlparseError
from vlparse_core.analysis.error_groups import error_groups, shuffled_errors, tag_counts
from vlparse_core.analysis.filters.filter import CHOICES, Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.reasons import asked_for, mistakes
from vlparse_core.structure import Failure, JointParse


def found(analysis, query):
    return places(picked(analysis, Filter.parse(query)))


def numbers(analysis, query, sort="run order"):
    return (select(analysis, Filter.parse(query), sort).numbers + 1).tolist()


def words_where(holds):
    return {(n, t) for n, parse in enumerate(gold(), 1) for t in range(1, len(parse.tokens) + 1) if holds(parse, t)}


def length(parse):
    return sum(map(str.isalpha, parse.tokens))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("error=wrong head", WRONG_HEADS),
        ("error=reversed arc", {(3, 2)}),
        ("error=wrong alignment", set(CAUSES.values())),
        *((f"error={cause}", {place}) for cause, place in CAUSES.items()),
        ("error=wrong box&error=reversed arc", {(1, 6), (3, 2)}),
        ("error=wrong alignment&type=attribute", {(4, 2), (7, 7)}),
        ("error=wrong head&words=SITS", {(2, 12), (10, 14)}),
        ("error=wrong head&tags=jj", {(7, 7)}),
        ("error=wrong head&where=gold_length>=8", {(3, 2), (10, 14)}),
        ("error=wrong head&where=length = 2, posterior<0.99", {(2, 12)}),
        ('where=cause="no proposal"', {(6, 2)}),
        ("where=iou>0.2 and iou<0.21", {(1, 6)}),
        ("where=arc!=right direction=root", {(3, 2)}),
        ("unit=triples&error=swapped arguments", {(5, 5)}),
        ("unit=pairs&error=wrong type", {(4, 2)}),
        ("error=wrong head&length=1-10", {(7, 7)}),
        ("http://127.0.0.1:8501/?run=x&sentence=3&error=reversed+arc", {(3, 2)}),
    ],
)
def test_a_filter_finds_just_the_planted_errors(analysis, query, expected):
    assert found(analysis, query) == expected


def test_words_phrases_tags_and_types_match_the_gold(analysis):
    assert found(analysis, "words=star, cross*") == words_where(
        lambda p, t: p.tokens[t - 1] in ("star", "cross", "crosses")
    )
    starts = words_where(lambda p, t: p.tokens[t - 1 : t + 1] == ("red", "star"))
    assert starts and found(analysis, "words=Red  star") == starts | {(n, t + 1) for n, t in starts}
    assert found(analysis, "tags=VBG&tags=CD") == words_where(lambda p, t: p.tag(t) in ("VBG", "CD"))
    typed = words_where(lambda p, t: any(n.type == "attribute" and t in n.tokens for n in p.scene_graph))
    assert found(analysis, "type=attribute") == typed


def test_a_pattern_follows_predicted_arcs_or_the_golds(analysis):
    chains = set()
    for number, parse in enumerate(gold(), 1):
        for noun, preposition in enumerate(parse.heads, 1):
            verb = preposition and parse.heads[preposition - 1]
            if verb and [parse.tag(token) for token in (verb, preposition, noun)] == ["VBG", "IN", "NN"]:
                chains |= {(number, token) for token in (verb, preposition, noun)}
    assert chains and found(analysis, "pattern=VBG > IN > NN") == found(analysis, "pattern=nn<IN<vbg") == chains
    assert found(analysis, "pattern=ROOT > triangle > is > yellow") == {(3, 2), (3, 10), (3, 11)}
    assert found(analysis, "pattern=gold: ROOT > triangle > is > yellow") == set()


@pytest.mark.parametrize(
    ("heads", "pattern", "tokens"),
    [
        ((3, 3, 0, 5, 3), "JJ < NN > JJ", {1, 2, 3}),  # The second noun has one adjective, which cannot be both.
        ((3, 3, 0, 5, 3), "JJ < NN > NN > JJ", {1, 2, 3, 4, 5}),
        ((3, 3, 0, 5, 3), "NN > JJ < NN", set()),  # A word has one head.
        ((3, 3, 0, 5, 0), "NN < ROOT > NN", {3, 5}),
        ((3, 3, 0, 5, 3), "* < ROOT > *", set()),
        ((3, 2, 5, None, 3), "NN > NN > NN", set()),  # The nouns are each other's heads.
        ((3, 2, 5, None, 3), "* > JJ", {1, 3}),
    ],
)
def test_no_word_stands_twice_in_a_pattern(heads, pattern, tokens):
    parse = JointParse(tokens=("big", "red", "box", "old", "lid"), tags=("JJ", "JJ", "NN", "JJ", "NN"), heads=heads)
    assert found(analyse([parse, parse]), f"pattern={pattern}") == {(n, token) for n in (1, 2) for token in tokens}


def test_a_scene_graphs_ids_may_be_strings(dog_parse):
    def named(number):
        return "dog" if number == 3 else number

    ids = ("id", "of", "subject", "object")
    nodes = tuple(replace(one, **{key: named(getattr(one, key)) for key in ids}) for one in dog_parse.scene_graph)
    analysis = analyse([dog_parse], [replace(dog_parse, scene_graph=nodes)])
    assert select(analysis, Filter(unit="pairs")).matches_in(0) == [(3, 2), (3, 5), (6, 5)]


@pytest.mark.parametrize("query", ["words=Café", "pattern=café > brown", "where=word=café"])
def test_a_word_is_found_in_either_unicode_form(dog_parse, query):
    parse = replace(dog_parse, tokens=("A", "brown", "cafe\u0301", *dog_parse.tokens[3:]))
    assert numbers(analyse([parse], [parse]), query) == [1]


def test_ranges_keep_sentences(analysis):
    assert numbers(analysis, "dda=0-99") == [2, 3, 7, 10]
    assert numbers(analysis, "zero_aa=0&zero_aa=99") == [1, 4, 5, 6, 7]
    assert numbers(analysis, "confidence=0.5-0.9") == [3, 7]
    assert numbers(analysis, "length=20-60") == [n for n, parse in enumerate(gold(), 1) if length(parse) >= 20]


def test_sorts(analysis):
    assert numbers(analysis, "", "lowest DDA")[:4] == [3, 7, 2, 10]  # 2 of 11, 1 of 8, 1 of 16 and 1 of 19.
    assert numbers(analysis, "", "least confident")[:4] == [3, 7, 2, 10]
    assert numbers(analysis, "error=wrong head", "most matches")[0] == 3
    assert numbers(analysis, "error=wrong head", "each photo in turn") == [2, 7, 3, 10]  # Five captions a photo.
    assert length(gold()[numbers(analysis, "", "longest")[0] - 1]) == max(map(length, gold()))


def test_a_filter_survives_its_query():
    wanted = Filter("a & b=c", ("NN", "PRP$"), "A > b", ("object",), ("wrong box",), "iou<0.5", "pairs", (2, 9))
    assert Filter.parse(wanted.query) == wanted


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("pattern=VBG >", "not an arc pattern"),
        ("pattern=a>b>c>d>e>f>g", "limit is 6"),
        ("where=size>3", "no field 'size'"),
        ("where=length=long", "is a number"),
        ("where=tag>NN", "no number"),
        ("where=long arcs", "not a condition"),
        ("error=bad", "no error 'bad'"),
        ("colour=red", "no 'colour'"),
        ("where=arc!=rigth", "no arc 'rigth'"),
        ("dda=0-200", "from 0 to 100"),
        ("length=3", "two ends"),
    ],
)
def test_a_mistyped_filter_is_explained(analysis, query, message):
    with pytest.raises(VlparseError, match=message):
        found(analysis, query)


def test_failed_and_missing_sentences_are_wrong_throughout():
    analysis = analyse([Failure(gold()[0].id, "No."), *perfect()[1:4]], gold()[:5])
    assert numbers(analysis, "error=no prediction") == [1, 5]
    assert len(found(analysis, "error=wrong head")) == 6 + 8


def test_a_run_without_gold_or_boxes_is_filtered_on_what_it_has():
    assert numbers(analyse(planted()), "confidence=0-0.9") == [3, 7]
    assert numbers(analyse(planted()), "error=wrong head") == []
    text_only = [replace(one, alignments=None, scene_graph=(), candidates=None) for one in planted()]
    assert found(analyse(text_only, gold()), "error=wrong head&error=wrong alignment") == WRONG_HEADS


@pytest.mark.parametrize(
    ("number", "query", "reason"),
    [
        (
            2,
            "error=wrong head",
            "“sits” hangs from “circle” (word 10), but belongs under “surrounded”. Posterior 0.95, against 0.05",
        ),
        (
            3,
            "error=reversed arc",
            "“triangle” hangs from the root, but belongs under “is”. The gold arc is there, turned",
        ),
        (1, "error=wrong box", "“triangle” has the wrong box, at IoU 0.20. Candidate 1 is right."),
        (4, "error=wrong type", "“small” (word 2) has the type object, but its gold type is attribute."),
        (5, "error=swapped arguments", "“above” has the right two boxes, with subject and object swapped."),
        (6, "error=no proposal", "No proposal covers the gold box of “square”: the best reaches IoU 0.00."),
        (7, "error=wrong tree", "The tree ties “green” to “star”, and the gold to “circle”."),
    ],
)
def test_each_error_has_its_reason(analysis, number, query, reason):
    every = mistakes(analysis, number - 1, gold()[number - 1], planted()[number - 1])
    (mistake,) = asked_for(every, select(analysis, Filter.parse(query)), number - 1)
    assert mistake.reason.startswith(reason)


def test_the_commonest_error_group_narrows_to_its_words(analysis):
    first = error_groups(select(analysis, Filter(error=("wrong head",))))[0]
    assert (first.name, first.errors) == ("VBZ under NN, not VBN", 2)
    narrowed = select(analysis, first.filter)
    assert places(picked(analysis, first.filter)) == {(2, 12), (10, 14)}
    assert error_groups(narrowed) == []


def test_a_selection_knows_its_accuracy(analysis):
    heads = select(analysis, Filter(words="sits")).accuracy()["heads"]
    count = len(words_where(lambda parse, token: parse.tokens[token - 1] == "sits"))
    assert (heads.right, heads.count) == (count - 2, count)


def test_a_sample_is_seeded_and_holds_each_error_once(analysis):
    selection = select(analysis, Filter())
    drawn, count = shuffled_errors(selection, 1)
    assert (drawn, count) == shuffled_errors(selection, 1) != shuffled_errors(selection, 2)
    expected = [*((*place, True) for place in WRONG_HEADS), *((*place, False) for place in CAUSES.values())]
    assert sorted((one.sentence + 1, *one.tokens, one.is_of_arc) for one in drawn) == sorted(expected)


def test_tags_are_counted_among_the_tagged_with_wilsons_interval():
    counts = tag_counts([["a"]] * 5 + [["b"]] * 5 + [[]] * 3)
    assert counts.iloc[0].tolist() == ["a", 5, 10, 50.0, 23.7, 76.3]


def ranges(low, high):
    return st.tuples(*[(st.integers if isinstance(low, int) else st.floats)(low, high)] * 2).map(sorted).map(tuple)


@given(
    st.builds(
        Filter,
        words=st.text(),
        pattern=st.text(),
        where=st.text(),
        tags=st.lists(st.sampled_from(["NN", "PRP$", "VB*", "-LRB-"])).map(tuple),
        error=st.lists(st.sampled_from(CHOICES["error"])).map(tuple),
        unit=st.sampled_from(CHOICES["unit"]),
        length=ranges(1, 60),
        confidence=ranges(0.0, 1.0),
    )
)
@example(Filter(confidence=(1e-05, 1.0)))
def test_a_filter_comes_back_from_its_query(wanted):
    assert Filter.parse(wanted.query) == Filter.parse(f"http://127.0.0.1:8501/?run=a&{wanted.query}") == wanted


KEYS = ["", "http://", "words=", "pattern=", "where=", "tags=", "length=", "confidence=", "unit="]
PIECES = [*'&=<>|*[]"\\,%-/ ', "gold:", "NN", "word", "length", "1e999", "nan", "9" * 30, "%00", "%ff", "!=", "\ud800"]


def test_a_mistyped_filter_selects_or_gives_the_projects_error(analysis):
    @given(st.sampled_from(KEYS), st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
    @example("http://", "[")
    def check(key, text):
        with suppress(VlparseError):
            assert set(numbers(analysis, key + text)) <= set(range(1, 301))

    check()  # Inside, or a failure would print the whole analysis.
