"""Probabilities that rounding has put just out of range count as 0 or 1."""

import pytest

from tests.in_memory import analyse
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.plots import dashboard
from vlparse_core.formats.jsonl import to_parse


def parse(share):
    """Its one arc, its alignment, its node and its pair all have this probability."""
    box = [0, 0, 9, 9]
    node = {"id": 1, "type": "object", "label": "dog", "tokens": [1], "head": 1, "box": box, "support": share}
    return to_parse(
        {"tokens": ["dog"], "heads": [0], "head_posteriors": [[share, 0]], "score": share, "scene_graph": [node]}
        | {"alignments": [{"type": "object", "boxes": [box], "score": share}]}
    )


@pytest.mark.parametrize(("share", "meant"), [(1.00000012, 1), (1.001, 1), (1.0078125, 1), (-1e-9, 0)])
def test_it_is_plotted_scored_and_found_as_what_was_meant(share, meant):
    assert (parse(share).score, parse(share).scene_graph[0].support) == (meant, meant)
    run = analyse([parse(share)], [parse(1)])
    for kind in dashboard.CONFIDENCE_KINDS:
        assert [mark.value for mark in dashboard.calibration(run, kind).marks] == [100, 100 * meant]
        assert dashboard.calibration_figures(run, kind).error == 100 * (1 - meant)
    ends = (0.9, 1.0) if meant else (0.0, 0.1)
    assert select(run, Filter(confidence=ends, support=ends, where=f"posterior={meant} score={meant}")).count == 1


def test_a_score_that_is_no_probability_stays_as_it_is():
    run = analyse([parse(1.5)], [parse(1)])
    assert (run.words["score"].tolist(), parse(1.5).score) == ([1.5], None)
    assert dashboard.calibration_figures(run, dashboard.ALIGNMENTS) is None
