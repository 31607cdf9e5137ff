"""A run or a dataset takes gold with no new prediction, and loses none that it had."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.annotation.giving_gold import give_gold
from vlparse_core.annotation.gold_sources import GoldSource
from vlparse_core.annotation.refinement import answering, edits
from vlparse_core.annotation.refinement.editable import as_editable
from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.formats.by_suffix import write_parses
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.store.predictions import synthetic_runs
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Bracket, Failure, JointParse, Node, NodeType

RIGHT, WRONG = (2, 3, 0), (3, 3, 0)


def tree(animal, heads=RIGHT, **fields):
    return JointParse(**{"id": animal, "tokens": ("the", animal, "runs"), "heads": heads} | fields)


@pytest.fixture
def run(tmp_path):
    write_run(tmp_path / "runs/mine", [tree("dog", WRONG), tree("cat"), tree("fox")], None, note="Mine.")
    return tmp_path / "runs/mine"


@pytest.fixture
def give(vlparse, tmp_path):
    """Gives these parses as a file, and returns the exit status and what was said."""

    def run_command(target, parses, *options, name="gold.jsonl"):
        write_parses(tmp_path / name, parses)
        status, _, said = vlparse("gold", target, "--from", tmp_path / name, *options)
        return status, " ".join(said.split())

    return run_command


def arcs(run):
    rate = OpenRun.of(Run.open(run)).dashboard.scores.rates["dda"]
    return rate.right, rate.count


def test_a_file_in_another_order_with_other_ids_is_matched_by_its_words(run, give):
    before = (run / "parses.parquet").read_bytes()
    status, said = give(run, [tree("cat", id="1"), tree("owl", id="2"), tree("dog", id="3")], name="gold.conllu")
    assert (status, arcs(run), (run / "parses.parquet").read_bytes()) == (0, (5, 6), before)
    assert all(part in said for part in ("2 of the 3 sentences", "not scored: 1", "matched none: 1"))
    assert Run.open(run).note == "Mine. Its latest gold, of 2 sentences, is from the file “gold.conllu”."


def test_gold_that_fits_no_sentence_changes_nothing(run, give):
    before = set(run.rglob("*"))
    status, said = give(run, [tree("owl")])
    assert (status, "nothing was changed" in said, set(run.rglob("*"))) == (1, True, before)


def test_other_sentences_keep_their_gold_and_every_earlier_state_comes_back(run, give, vlparse, monkeypatch):
    monkeypatch.setattr("vlparse_core.analysis.indexing.SMALL", 0)  # So that an index must notice each change.
    give(run, [tree("dog"), tree("cat")])
    first = (run / "gold.parquet").read_bytes()
    assert "Keeping the gold that they had: 1" in give(run, [tree("dog", WRONG)])[1]
    assert "nothing changed" in give(run, [tree("dog", WRONG)])[1]
    assert arcs(run) == (6, 6)
    give(run, [tree("fox")], "--only")
    assert (arcs(run), len(vlparse("gold", run)[1].splitlines())) == ((3, 3), 3)
    vlparse("gold", run, "--restore", 2)
    assert ((run / "gold.parquet").read_bytes(), arcs(run)) == (first, (5, 6))
    vlparse("gold", run, "--restore", 1)
    assert (Run.open(run).has_gold, Run.open(run).note, vlparse("gold", run, "--restore", 9)[0]) == (False, "Mine.", 1)
    write_run(run, [tree("cat", id="renamed")], None)
    assert (vlparse("gold", run, "--restore", 2)[0], arcs(run)) == (0, (3, 3))


@pytest.mark.parametrize("name", [None, "same"])
def test_a_run_whose_ids_tell_nothing_apart_takes_gold_for_some_sentences(run, give, name):
    write_run(run, [tree("dog", id=name), tree("cat", WRONG, id=name), tree("fox", id=name)], None)
    give(run, [tree("cat")])
    give(run, [tree("fox")])
    assert arcs(run) == (5, 6)


def test_failed_and_missing_predictions_still_count_as_wrong(run, give):
    write_run(run, [Failure("dog", "No photo."), tree("cat")], [tree("cat", WRONG), tree("owl")])
    give(run, [tree("dog"), tree("cat")])
    assert arcs(run) == (3, 9)


def test_gold_over_other_tokens_is_carried_over_and_counted(run, give):
    write_run(run, [tree("t-rex")], None)
    said = give(run, [JointParse(tokens=("The", "t", "-", "rex", "runs"), heads=(4, 4, 4, 5, 0))])[1]
    assert (arcs(run), "other tokens: 1" in said) == ((3, 3), True)


def dog(box=(0, 0, 9, 9)):
    return (Node(1, NodeType.OBJECT, "dog", (2,), 2, box),)


@pytest.mark.parametrize("kind", ["run", "dataset"])
def test_a_matched_sentence_keeps_the_layers_that_the_source_lacks(run, give, tmp_path, kind):
    old, target = tree("dog", WRONG, scene_graph=dog()), run if kind == "run" else tmp_path / "data"
    write_run(run, [tree("dog")], [old])
    write_dataset(tmp_path / "data", Contents({"dev": [old.as_pair()]}, {"dev": [old]}))

    def gold():
        (one,) = Run.open(run).gold_table.each() if kind == "run" else Dataset.open(target).gold("dev")
        return one.heads, [node.box for node in one.scene_graph], one.brackets

    assert "keep their gold graph and boxes" in give(target, [tree("dog")], name="trees.conllu")[1]
    assert gold() == (RIGHT, [(0, 0, 9, 9)], None)
    spans = (Bracket(1, 2, "NP"),)
    assert "keep their gold tree" in give(target, [tree("dog", (None,) * 3, brackets=spans)])[1]
    assert gold() == (RIGHT, [(0, 0, 9, 9)], spans)
    assert "had gold boxes and now have none: 1" in give(target, [tree("dog", scene_graph=dog(None))])[1]
    assert gold() == (RIGHT, [None], spans)
    give(target, [tree("dog", WRONG)], "--only")
    assert gold() == (WRONG, [], None)


def test_two_changes_at_once_both_hold(run):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda animal: give_gold(run, GoldSource(animal, [tree(animal)])), ("dog", "cat", "fox")))
    assert arcs(run) == (8, 9)


def test_a_refinement_goes_to_its_dataset_and_from_there_to_a_run(run, vlparse, tmp_path):
    data, old = tmp_path / "data", [tree("dog", WRONG), tree("cat")]
    write_dataset(
        data, Contents({"train": [tree("owl").as_pair()], "dev": [one.as_pair() for one in old]}, {"dev": old})
    )
    refinement = start_refinement(run, tmp_path / "refinement", 1)[0]
    assert vlparse("gold", run, "--from", refinement.folder)[0] == 1
    answering.save_answer(refinement, 1, "Ann", edits.attach(as_editable(refinement.sample(1)), 1, 2))
    assert vlparse("annotate", "merge", refinement.folder, "--output", data)[0] == 0
    assert (vlparse("gold", run, "--from", data)[0], arcs(run)) == (0, (5, 6))
    assert (vlparse("gold", data, "--restore", 1)[0], Dataset.open(data).gold("dev")) == (0, old)


def test_a_built_in_run_is_copied_and_never_changed(give, vlparse, tmp_path):
    name, folder = next(iter(synthetic_runs().items()))
    before, own = set(folder.rglob("*")), Run.open(folder).parse_table.read([0])
    assert (give(name, own)[0], vlparse("gold", name, "--restore", 1)[0]) == (1, 1)
    assert give(name, own, "--only", "--output", tmp_path / "copy")[0] == 0
    assert give(name, own, "--output", tmp_path / "copy")[0] == 1
    assert json.loads(vlparse("evaluate", "--pred", tmp_path / "copy", "--json")[1])["dda"] == 100
    assert set(folder.rglob("*")) == before


def test_predict_keeps_a_files_own_trees_as_its_gold(vlparse, tmp_path):
    (tmp_path / "in.trees").write_text("(S (NP (DT A) (JJ brown) (NN dog)) (VP (VBZ sits) (PP (IN on) (NN grass))))\n")
    assert vlparse("predict", tmp_path / "in.trees", "--output", tmp_path / "run", "--no-score")[0] == 0
    assert (1, 3, "NP") in Run.open(tmp_path / "run").gold()[0].brackets
    assert "sentence_f1" in json.loads(vlparse("evaluate", "--pred", tmp_path / "run", "--json")[1])
