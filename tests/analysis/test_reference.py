"""The reference trees: how they are made, kept and refused, and that they never pass for gold."""

import json
import re
from dataclasses import replace

import pytest

from tests.paragraph import paragraph
from tests.planted import gold, planted
from vlparse_core import VlparseError
from vlparse_core.analysis import reference
from vlparse_core.analysis.exporting import Pictures, sentence_table
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.render.figures import FigureFormat
from vlparse_core.render.view import View
from vlparse_core.store.predictions import synthetic_runs
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Failure, JointParse

OF_ACCURACY = re.compile(r"accura|gold|wrong|missed|error|recall|precision|\b[DU]DA\b|right \(%", re.IGNORECASE)


class Oracle:
    """Stands in for the checkpoint, and gives each caption the tree that `trees` have for it."""

    def __init__(self, trees):
        self.trees = {tree.tokens: tree for tree in trees}

    def parse_all(self, pairs):
        return [one if isinstance(one, Failure) else replace(self.trees[one.tokens], id=one.id) for one in pairs]


def with_reference(folder, parses, trees, own_gold=None):
    write_run(folder, parses, own_gold)
    run = Run.open(folder)
    return OpenRun(run, None, reference.make_reference(run, Oracle(trees)))


@pytest.mark.parametrize("most_in_memory", [500, 5])
def test_nothing_that_follows_from_them_speaks_of_accuracy(tmp_path, monkeypatch, most_in_memory):
    monkeypatch.setattr("vlparse_core.analysis.indexing.SMALL", most_in_memory)
    run = with_reference(tmp_path / "run", planted()[:12], gold())
    rate, selection = run.dashboard.scores.rates["dda"], select(run.analysis, Filter(error=("wrong head",)))
    assert rate.count - rate.right == selection.count == 5
    texts = [sentence_table(selection).to_csv(), *(one.reason for one in run.sentence(2).mistakes)]
    for plot in (plot for plot in run.dashboard.plots.values() if plot.marks):
        assert re.search("agreement|reference|differing", plot.title, re.IGNORECASE)
        texts += [plot.title, plot.note, plot.table().to_csv(), *(mark.filter.in_words(True) for mark in plot.marks)]
        assert all(len(select(run.analysis, mark.filter).numbers) for mark in plot.marks)
    for kind in (FigureFormat.SVG, FigureFormat.TIKZ):
        _, picture = next(Pictures(run, selection, kind, View(), with_gold=True).files())
        texts.append(re.sub("<[^>]*>", " ", picture.decode()))
        assert "supervised" in texts[-1]
    assert [text for text in texts if OF_ACCURACY.search(text)] == []


def test_they_are_kept_for_these_parses_alone_and_leave_the_gold(tmp_path):
    folder = tmp_path / "run"
    run = with_reference(folder, planted()[:3], planted(), gold()[:3])
    assert reference.kept_reference(Run.open(folder)) == run.reference
    assert (
        run.dashboard.scores.rates["dda"].percent == 100 > OpenRun.of(run.stored).dashboard.scores.rates["dda"].percent
    )
    assert not any(tree.scene_graph or tree.has_boxes for tree in run.reference.read())
    run.reference.path.write_bytes(b"damaged")
    assert reference.kept_reference(Run.open(folder)) is None
    write_run(folder, planted()[:4], None)
    assert not run.reference.path.exists()


def test_a_built_in_run_is_left_as_it_is():
    run = Run.open(synthetic_runs()["sample:synthetic-shipped"])
    files = sorted(run.folder.rglob("*"))
    trees = reference.make_reference(run, Oracle(gold()))
    assert (reference.kept_reference(run), sorted(run.folder.rglob("*"))) == (trees, files)
    trees.path.unlink()


def test_repeated_ids_failures_and_a_foreign_caption_cost_no_other_sentence(tmp_path, dog_parse):
    french = JointParse(id="fr", tokens=("un", "chien", "dans", "une", "rue"), heads=(2, 0, 2, 5, 3))
    run = with_reference(tmp_path / "run", [dog_parse, Failure("b", "No photo."), french, dog_parse], [dog_parse])
    scores = run.dashboard.scores
    assert (scores.rates["dda"].right, scores.rates["dda"].count) == (12, 12)
    assert scores.coverage.of_predictions == ["Not scored, for want of a reference tree: 1 predicted sentence."]


@pytest.mark.parametrize(
    ("words", "heads", "manifest", "message"),
    [
        ("ein Hund auf einer Wiese", (2, 0, 2, 5, 3), {}, "in another language"),
        ("taxi", (0,), {"checkpoint": {"config": {"language": "fr"}}}, "for the language 'fr'"),
        ("a dog", (None, None), {}, "no trees"),
    ],
)
def test_a_run_that_cannot_agree_is_refused(tmp_path, words, heads, manifest, message):
    write_run(tmp_path / "run", [JointParse(tokens=tuple(words.split()), heads=heads)], None, **manifest)
    with pytest.raises(VlparseError, match=message):
        reference.check_run(Run.open(tmp_path / "run"))


def test_the_command_parses_a_sentence_at_a_time_and_only_once(tmp_path, vlparse, dog_parse):
    parses = [paragraph(), dog_parse]
    write_run(tmp_path / "run", parses, None)
    write_parses(tmp_path / "parses.jsonl", parses)
    status, output, errors = vlparse("evaluate", "--pred", tmp_path / "run", "--agreement", "--json", "--by-length")
    record = json.loads(output)
    assert (status, list(record), "Parsing 2 captions" in errors) == (0, ["agreement_with", "agreement"], True)
    assert (record["agreement"]["directed"] > 70, "dda" in output) == (True, False)
    tree = reference.kept_reference(Run.open(tmp_path / "run")).read()[0]
    assert (tree.tokens, tree.sentences, tree.heads.count(0)) == (parses[0].tokens, parses[0].sentences, 4)

    _, table, errors = vlparse("evaluate", "--pred", tmp_path / "run", "--agreement", "--by-length")
    assert ("Directed agreement" in table, OF_ACCURACY.search(table), errors) == (True, None, "")
    assert vlparse("evaluate", "--pred", tmp_path / "parses.jsonl", "--agreement", "--by-length")[1] == table
    assert "has no gold of its own" in vlparse("evaluate", "--pred", tmp_path / "run")[2]
    assert "Leave out --gold" in vlparse("evaluate", "--pred", "run", "--agreement", "--gold", "gold.jsonl")[2]
