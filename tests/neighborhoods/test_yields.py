import pytest

from tests.neighborhoods.examples import FIGURE_2
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.induction import induce
from vlparse_core.neighborhoods.yields import best_yields, search_remark
from vlparse_core.structure.grammar import Induction


@pytest.fixture(scope="module")
def parser():
    return ChartParser(induce(FIGURE_2, Induction()).grammar)


def test_a_search_for_many_long_sentences_stops_at_its_budget_and_says_so(parser):
    charts = []
    found = best_yields(parser, 1000, range(40, 41), work=1e7, greedy_work=2e8, on_step=lambda: charts.append(1))
    assert len(charts) <= 2 + 2.1e8 / (40**3 / 6 * len(parser.grammar.rules))
    assert 0 < len(found) < 1000
    assert {len(one.words) for one in found} == {40}
    assert f"limit of work after {len(found)} sentence" in search_remark(found)


def test_a_search_that_stops_with_nothing_does_not_say_that_there_is_nothing(parser):
    found = best_yields(parser, 5, range(40, 41), work=0, greedy_work=0)
    assert search_remark(found).startswith("The search reached its limit of work after 0 sentences.")


def test_a_thousand_sentences_of_any_length_are_within_the_budget(parser):
    assert len(best_yields(parser, 1000)) == 1000
