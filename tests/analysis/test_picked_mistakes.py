"""A card's reasons, which are worked out for the picked words alone."""

import pytest

from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.analysis.reasons import asked_for, picked_mistakes
from vlparse_core.store.run import Run


@pytest.mark.parametrize("query", ["error=wrong+head", "error=wrong+box", "tags=NN", "unit=pairs&error=wrong+box"])
def test_they_are_those_that_the_filter_picks_from_all_of_the_sentence(planted_runs, query):
    run = OpenRun.of(Run.open(planted_runs / "planted"))
    selection = select(run.analysis, Filter.parse(f"?{query}"))
    sentences = list(run.sentences(selection.numbers[:12].tolist()))
    picked = [picked_mistakes(selection, one.number, one.gold, one.parse) for one in sentences]
    assert any(picked)
    assert picked == [asked_for(one.mistakes, selection, one.number) for one in sentences]
