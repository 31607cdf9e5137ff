from dataclasses import replace

import pytest

from tests.in_memory import analyse, scorecard
from tests.planted import gold, perfect, planted
from vlparse_core import VlparseError
from vlparse_core.evaluation.disagreements import disagreements
from vlparse_core.evaluation.reports import seed_groups, spread_row


def test_runs_disagree_just_where_errors_were_planted(analysis):
    table, shared = disagreements(analysis.tables, analyse(perfect()[::-1], gold()).tables)
    counts = {row.Index + 1: (row.heads, row.alignments) for row in table.itertuples()}
    assert counts == {1: (0, 1), 2: (1, 0), 3: (2, 0), 4: (0, 1), 5: (0, 1), 6: (0, 1), 7: (1, 1), 10: (1, 0)}
    assert (shared, table.other_row[0]) == (300, 299)
    assert table.dda[6] == 12.5


def test_a_text_only_run_disagrees_in_heads_alone():
    text_only = [replace(one, alignments=None, scene_graph=(), candidates=None) for one in planted()]
    assert disagreements(analyse(text_only).tables, analyse(perfect()).tables)[0].index.tolist() == [1, 2, 6, 9]


def test_runs_of_other_captions_are_refused(analysis, dog_parse):
    with pytest.raises(VlparseError, match="no caption in common"):
        disagreements(analysis.tables, analyse([dog_parse]).tables)


def test_only_runs_that_differ_in_seed_alone_are_grouped():
    def run(seed, epochs=3, inputs="dev"):
        training = {"seed": seed, "epochs": epochs, "stamp": f"of {seed}"}
        return {"config": {}, "extractor": None, "training": training}, {"inputs": inputs}

    runs = {
        "b": run(1),
        "a": run(0),
        "again": run(0),
        "longer": run(2, 9),
        "test": run(3, inputs="test"),
        "old": ({}, {}),
    }
    assert seed_groups(runs) == [{0: "a", 1: "b"}]


def test_the_spread_is_the_sample_standard_deviation():
    cards = {name: scorecard(gold()[6:7], parses[6:7]) for name, parses in (("a", planted()), ("b", perfect()))}
    assert spread_row(cards)["DDA"] == "93.8 ± 8.8"  # Of 87.5 and 100.
