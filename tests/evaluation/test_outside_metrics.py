"""Metrics from an installed package, on four planted sentences. The third has the wrong root."""

import json
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.planted import gold, perfect, planted
from vlparse_core.analysis import indexing
from vlparse_core.evaluation.metrics import metrics_stamp
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.registry import installed_entry_points
from vlparse_core.store.run import write_run

SOURCE = """
def root(gold, predicted):
    return gold.heads.index(0) == predicted.heads.index(0), 1

root.title = "Root accuracy"

def node_precision(gold, predicted):
    return sum(node in gold.scene_graph for node in predicted.scene_graph), len(predicted.scene_graph)

def broken(gold, predicted):
    return gold.colour

def fraction(gold, predicted):
    return 0.5, 1
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(indexing, "SMALL", 0)
    write_parses(tmp_path / "gold.jsonl", gold()[:4])
    write_parses(tmp_path / "planted.jsonl", planted()[:4])
    write_run(tmp_path / "run", planted()[:4], gold()[:4])


@pytest.fixture
def install(install_plugin):
    return lambda **names: install_plugin(SOURCE, {"vlparse.metrics": names})


def rows(output):
    return [" ".join(line.split()) for line in output.splitlines()]


@pytest.mark.parametrize("system", ["run", "planted.jsonl"])
def test_evaluate_shows_it_after_the_built_in_ones_and_changes_none_of_those(install, vlparse, system):
    command = ("evaluate", "--pred", system, "--gold", "gold.jsonl")
    before = json.loads(vlparse(*command, "--json")[1])
    install(root="root")
    record = json.loads(vlparse(*command, "--json", "--intervals")[1])
    assert record.pop("intervals")["root"] == {"percent": 75, "interval": None, "right": 3, "count": 4}
    assert list(record.items()) == [*before.items(), ("root", 75)]
    assert "Root accuracy 75.0 3 4" in rows(vlparse(*command)[1])


def test_a_missing_prediction_counts_as_wrong(install, vlparse, tmp_path):
    install(root="root")
    write_parses(tmp_path / "one.jsonl", perfect()[:1])
    assert "Root accuracy 25.0 1 4" in rows(vlparse("evaluate", "--pred", "one.jsonl", "--gold", "gold.jsonl")[1])


def test_compare_scores_each_system_on_its_own_items(install, vlparse, tmp_path, dog_parse):
    """A has all four nodes right in both photos. B has one node in each, which is right in the first alone."""
    install(nodes="node_precision")
    golds, dog = [dog_parse, replace(dog_parse, id="other")], dog_parse.scene_graph[1]
    write_run(tmp_path / "a", golds, golds)
    nodes = (dog, replace(dog, label="cat"))
    write_parses(tmp_path / "b.jsonl", [replace(g, scene_graph=(n,)) for g, n in zip(golds, nodes, strict=True)])
    record = json.loads(vlparse("compare", "a", "b.jsonl", "--json")[1])["nodes"]
    assert record.pop("p") == pytest.approx(0.5, abs=0.06)  # A quarter of the resamples miss the second photo.
    assert record == {"a": 100, "b": 50, "difference": -50, "interval": [-100, 0], "count": 8, "count_b": 2}
    assert rows(vlparse("compare", "a", "b.jsonl")[1])[13].endswith(" 8 and 2")


@pytest.mark.parametrize("change", ["upgrade", "edit", "remove"])
def test_the_index_is_made_again_when_a_metric_is_installed_or_changed(install, vlparse, tmp_path, change):
    def stamp():
        indexing.index_run(tmp_path / "run")
        return json.loads((tmp_path / "run/.index/own/index.json").read_text())["stamp"]

    bare, module = stamp(), install(root="root")
    assert bare != (installed := stamp()) == stamp()
    assert json.loads(vlparse("evaluate", "--pred", "run", "--json")[1])["root"] == 75
    source = tmp_path / sys.modules[module].__file__
    info = source.with_name(f"{module}-1.0.dist-info")
    file, text = {
        "upgrade": (info / "METADATA", f"Name: {module}\nVersion: 1.1\n"),
        "edit": (source, SOURCE + "# Changed."),
        "remove": (info / "entry_points.txt", ""),
    }[change]
    file.write_text(text)
    installed_entry_points.cache_clear()
    assert stamp() != installed


@pytest.mark.parametrize(
    ("name", "function", "message"),
    [
        ("mine", "broken", f"The metric 'mine' failed on sentence {gold()[0].id}: AttributeError"),
        ("mine", "fraction", "It gave 0.5 right of 1"),
        ("phrases", "root", "No metric can be called 'phrases'"),
        ("dda", "root", "'dda' is defined by vlparse itself"),
    ],
)
def test_a_faulty_metric_is_named(install, vlparse, name, function, message):
    install(**{name: function})
    status, output, errors = vlparse("evaluate", "--pred", "run")
    assert (status, output) == (1, "")
    assert message in " ".join(errors.split())


def test_the_stamp_changes_with_a_module_that_a_metric_may_call(install_plugin):
    module = install_plugin("from rules import root\n", {"vlparse.metrics": {"root": "root"}})
    rules, stamps = Path(find_spec(module).origin).with_name("rules.py"), []
    for right in (0, 1, 1):
        rules.write_text(f"def root(gold, predicted): return {right}, 1\n")
        stamps.append(metrics_stamp())
    assert stamps[0] != stamps[1] == stamps[2]
