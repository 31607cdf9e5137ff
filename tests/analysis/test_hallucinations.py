from dataclasses import replace

import pytest

from tests.in_memory import analyse, picked
from tests.paragraph import paragraph
from tests.supported import stated, supported, with_support
from vlparse_core.analysis import indexing
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.analysis.plots.support import support_plot
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Failure, JointParse, Node, NodeType

ALL_THERE = {node.id: 0.9 for node in paragraph().scene_graph}
NO_RED_CARS = JointParse(
    id="cars",
    tokens=("There", "are", "no", "red", "cars"),
    tags=("EX", "VBP", "DT", "JJ", "NNS"),
    heads=(2, 0, 5, 5, 2),
    scene_graph=(
        Node(4, NodeType.ATTRIBUTE, "red", (4,), 4, of=5, support=0.01),
        Node(5, NodeType.OBJECT, "cars", (5,), 5, support=0.02),
    ),
    score=0.7,
)


@pytest.fixture(params=[0, 500], ids=["indexed", "in memory"])
def run(request, tmp_path, monkeypatch, dog_parse):
    """Sentence 0 has no support, 1 denies a glove and wings rightly, 2 invents a bus, and 4 denies wrongly."""
    monkeypatch.setattr(indexing, "SMALL", request.param)
    parses = [
        dog_parse,
        with_support(paragraph(), ALL_THERE | {9: 0.05, 29: 0.1}, score=0.8),
        supported(),
        Failure("lost", "No photo."),
        with_support(paragraph(), ALL_THERE | {"holds-2 0": 0.2, 24: 0.4999}, id="wrong", score=1.5e-9),
        NO_RED_CARS,
    ]
    write_run(tmp_path / "run", parses, None)
    return OpenRun.of(Run.open(tmp_path / "run")).analysis


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("flag=unsupported", ["near", "red", "bus", "holds", "not", "red"]),
        ("flag=unsupported&type=object", ["bus"]),
        ("where=support<0.1", ["near", "red"]),
        ("flag=reattached", ["red"]),
        ("flag=reattached,unsupported&words=dogs, bus", ["bus"]),
    ],
)
def test_a_filter_finds_the_words_that_the_photo_flags(run, query, words):
    assert picked(run, Filter.parse(query)).texts("word").to_pylist() == words


@pytest.mark.parametrize(
    ("query", "sort", "numbers"),
    [
        ("support=0-0.5", "run order", [2, 4]),
        ("support=0.5-1", "run order", [1]),
        ("score=0-1.3e-9", "run order", [2]),
        ("", "least supported", [2, 4, 1, 0, 3, 5]),
        ("", "most supported", [1, 4, 2, 0, 3, 5]),
        ("", "lowest score", [2, 4, 5, 1, 0, 3]),
        ("", "highest score", [1, 5, 4, 2, 0, 3]),
    ],
)
def test_sentences_are_filtered_and_sorted_by_support_and_score(run, query, sort, numbers):
    wanted = Filter.parse(query)
    assert (select(run, wanted, sort).numbers.tolist(), Filter.parse(wanted.query)) == (numbers, wanted)


def test_the_table_names_each_unsupported_node_with_its_objects(run):
    assert select(run, Filter(support=(0, 0.95))).photo_columns(slice(None)) | {"Support": None} == {
        "Score": [0.8, 1.25e-9, 1.5e-9],
        "Support": None,
        "Unsupported": [None, "dogs near bus; red bus; bus", "woman not holds glove; helmet not red"],
    }
    assert select(run, Filter(support=(0, 0.95))).photo_columns(slice(1, 3))["Support"].tolist() == [0.03, 0.2]
    assert not select(run, Filter(words="brown")).photo_columns(slice(None))


def bars(analysis):
    """Each bin's rate and mean support, and the words that a click on it finds."""
    plot = support_plot(analysis)
    means = {mark.x: round(mark.value) for mark in plot.marks if not mark.rate}
    return plot.title, {
        one.x: (one.rate.right, one.rate.count, means[one.x], picked(analysis, one.filter).texts("word").to_pylist())
        for one in plot.marks
        if one.rate
    }


def test_support_is_plotted_against_what_the_gold_states():
    predicted = with_support(supported(), {6: 1.0})
    assert bars(analyse([predicted], [stated()])) == (
        "Calibration of support",
        {"0–0.1": (0, 2, 4, ["near", "red"]), "0.9–1": (1, 2, 98, ["dogs", "bus"])},
    )


def test_against_gold_that_states_none_it_is_plotted_against_right_boxes(dog_parse):
    alignments = (*dog_parse.alignments[:5], dog_parse.alignments[2], dog_parse.alignments[6])
    predicted = with_support(dog_parse, {3: 0.7, 6: 0.78, 2: 0.3}, alignments=alignments)
    assert bars(analyse([predicted], [dog_parse])) == (
        "Support against right boxes",
        {"0.3–0.4": (1, 1, 30, ["brown"]), "0.7–0.8": (1, 2, 74, ["dog", "grass"])},
    )
    assert not support_plot(analyse([replace(predicted, scene_graph=())], [dog_parse])).marks
