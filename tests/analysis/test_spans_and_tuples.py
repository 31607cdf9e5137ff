"""Filters, reasons and plots for runs of brackets and of triples."""

from dataclasses import replace

import pytest

from tests.bracketed import gold_brackets, gold_triples, implying_trees, predicted_brackets, predicted_triples
from tests.in_memory import analyse
from vlparse_core import VlparseError
from vlparse_core.analysis.error_groups import error_groups, shuffled_errors
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.plots.dashboard import Dashboard, by_slice
from vlparse_core.analysis.reasons import asked_for, mistakes


@pytest.fixture(scope="module")
def spans():
    return analyse(predicted_brackets(), gold_brackets())


@pytest.fixture(scope="module")
def tuples():
    return analyse(predicted_triples(), gold_triples())


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("error=missed span", {0: ((4, 5),), 1: ((7, 9),)}),
        ("error=invented span", {0: ((3, 4),)}),
        ("error=missed span&words=sun", {1: ((7, 9),)}),
        ("error=missed span&words=cat", {}),
        ("where=label=nx", {1: ((8, 9),)}),
        ("where=span_length>2 match=right", {0: ((3, 5),), 1: ((1, 4),)}),
        ("sentence_f1=80-90", {1: ()}),
    ],
)
def test_a_filter_finds_spans(spans, query, found):
    selection = select(spans, Filter.parse(query))
    assert {number: selection.marked_spans(number) for number in selection.numbers} == found


def test_sentences_sort_by_their_f1_and_trees_have_none(spans, tuples):
    assert select(analyse(predicted_brackets()[::-1], gold_brackets()), Filter(), "lowest sentence F1").numbers[0] == 2
    assert select(tuples, Filter(tuple_f1=(70, 80))).numbers.tolist() == [0]
    assert not len(select(analyse(implying_trees(), implying_trees()), Filter(sentence_f1=(1, 100))).numbers)


def test_a_run_with_no_gold_is_searched_by_its_own_labels_and_tuples():
    assert select(analyse(gold_brackets()), Filter(where="label=VP")).numbers.tolist() == [0]
    assert select(analyse(gold_triples()), Filter(where="tuple=sky")).numbers.tolist() == [1]


@pytest.mark.parametrize("query", ["error=missed span,wrong head", "where=label=NP tag=NN", "where=match=missed"])
def test_a_filter_of_two_units_is_refused(spans, query):
    with pytest.raises(VlparseError, match="spans"):
        select(spans, Filter.parse(query))


def test_a_mistake_names_what_stands_in_its_place(spans, tuples):
    found = mistakes(spans, 0, gold_brackets()[0], predicted_brackets()[0])
    (missed,) = asked_for(found, select(spans, Filter(error=("missed span",))), 0)
    assert missed.reason == "The gold has the PP “on mats”, and the run crosses it with “sleeps on”."
    selection = select(tuples, Filter(error=("invented tuple",)))
    (invented,) = asked_for(mistakes(tuples, 0, gold_triples()[0], predicted_triples()[0]), selection, 0)
    assert invented.reason == "The run has the relationship (horse, ride, man), and the gold reverses it."
    assert selection.marked(0) == {2, 6}


def test_errors_are_grouped_sampled_and_sliced(spans):
    (group,) = error_groups(select(spans, Filter(unit="spans")))
    assert (group.name, group.errors, select(spans, group.filter).count) == ("missed PP", 2, 2)
    flat = analyse([replace(one, brackets=()) for one in gold_brackets()], gold_brackets())
    groups = {one.name: one.errors for one in error_groups(select(flat, Filter(error=("missed span",))))}
    assert groups == {"missed NP": 4, "missed PP": 2, "missed NX": 1, "missed VP": 1}
    errors, count = shuffled_errors(select(spans, Filter()), 0)
    first = mistakes(spans, 0, gold_brackets()[0], predicted_brackets()[0])
    assert count == 3 and {error.among(first) for error in errors if error.sentence == 0} == set(first)
    assert by_slice(spans, {"short": Filter(where="span_length=2 label=NP")}).marks[0].rate.count == 3


def test_every_bar_leads_to_what_it_counts(spans, tuples):
    named = [(spans, f"span {name}") for name in ("labels", "recall", "precision")]
    for analysis, name in [*named, (tuples, "tuple f1"), (tuples, "tuple precision and recall")]:
        marks = Dashboard.of(analysis).plots[name].marks
        assert len(marks) > 1
        for mark in marks:
            right = mark.rate.right // (2 if name == "tuple f1" else 1)
            assert select(analysis, mark.filter).count == (mark.rate.count - mark.rate.right or right), (name, mark)
    (missed,) = Dashboard.of(tuples).plots["missed tuples"].marks
    assert (missed.x, select(tuples, missed.filter).count) == ("man, ride, horse", 1)
