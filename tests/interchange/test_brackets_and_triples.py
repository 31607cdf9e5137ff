import json
from dataclasses import replace

import numpy as np
import pytest

from vlparse_core import VlparseError
from vlparse_core.annotation.refinement.editable import as_editable
from vlparse_core.annotation.refinement.gold import as_gold
from vlparse_core.formats.by_suffix import each_parse
from vlparse_core.formats.jsonl import to_parse, to_record
from vlparse_core.formats.parse_table import ListedParses, from_table
from vlparse_core.graphs.facts import facts
from vlparse_core.interchange.onto_gold import onto_gold
from vlparse_core.interchange.records import parse_of_record
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.run import Run
from vlparse_core.structure import Box, Bracket, Failure

GOLD = (
    "(S (NP (NP (DT A) (NN cat)) (, ,) (ADJP (RB sound) (JJ asleep)) (, ,)) (VP (VBZ purrs)) (. .))",
    "(NP (CD 12) (JJ red) (NNS T-shirts))",
    "(NP (DT The) (JJ odd) (NN okapi) (. !))",
)
BARE = ("( the ( odd <unk> ) )", "( N ( red t-shirts ) )", "( ( a cat ) ( ( sound ( a sleep ) ) purrs ) )")
MOVED = [[(1, 8), (1, 2), (4, 7), (4, 5), (5, 5)], [(1, 3), (2, 3)], [(1, 4), (2, 3)]]
TRIPLES = [["Cups", "is", "2"], ["tray"], ["Cups", "stand on", "tray"], ["tray"], ["man:1", "near", "man:1"]]


def spans(parses):
    return [None if isinstance(one, Failure) else [bracket[:2] for bracket in one.brackets] for one in parses]


def test_bare_brackets_meet_their_gold_without_its_order_capitals_punctuation_or_rare_words(imported, written):
    gold = written("gold.mrg", *GOLD)
    status, _, parses = imported(written("theirs.txt", *BARE), onto=("--gold", gold))
    assert (status, spans(parses)) == (0, MOVED)
    assert [one.tokens for one in parses] == [one.tokens for one in each_parse(gold)]


def test_two_files_meet_as_they_do_in_an_import(written):
    gold = ListedParses(list(each_parse(written("gold.mrg", *GOLD))))
    predicted = ListedParses(list(each_parse(written("theirs.txt", *BARE[1:], "( ( no such ) caption )"))))
    problems = []
    assert spans(from_table(onto_gold(gold, predicted, problems).table)) == [*MOVED[:2], None]
    assert problems == ["Prediction 3: 'no such caption' is none of the captions."]
    assert onto_gold(gold, gold, []) is gold


def test_dependency_trees_over_other_tokens_are_left_to_the_join(dog_parse):
    predicted = ListedParses([replace(dog_parse, tokens=("my", *dog_parse.tokens[1:]))])
    assert onto_gold(ListedParses([dog_parse]), predicted, []) is predicted


def test_vc_pcfg_s_file_brings_its_own_gold(imported, written, tmp_path):
    line = [["a", "cat", "sleeps"], [[0, 1]], ["NP"], [[1, 2]]]
    status, _, (parse,) = imported(written("theirs.json", line), onto=())
    (gold,) = Run.open(tmp_path / "run").gold()
    assert (status, parse.brackets, gold.brackets) == (0, (Bracket(2, 3),), (Bracket(1, 2, "NP"),))


def test_a_run_s_brackets_are_written_in_either_notation(vlparse, imported, written, tmp_path):
    imported(written("theirs.mrg", GOLD[1]), onto=())
    for notation, text in {(): GOLD[1], ("--notation", "bare"): "( 12 red T-shirts )"}.items():
        assert vlparse("export", tmp_path / "run", "--output", tmp_path / "a.trees", *notation)[0] == 0
        assert (tmp_path / "a.trees").read_text() == f"{text}\n"


@pytest.mark.parametrize("output", ["a.jsonl", "a.conllu", "a.tsv", "a.csv factual", "a.jsonl triples"])
def test_triples_come_back_exactly_from_a_run(vlparse, imported, written, tmp_path, output):
    imported(written("theirs.jsonl", {"id": "=1", "text": "- two cups on a tray", "triples": TRIPLES}), onto=())
    name, *notation = output.split()
    for _ in range(2):  # An export may replace an earlier one.
        options = ("--notation", *notation) if notation else ()
        assert vlparse("export", tmp_path / "run", "--output", tmp_path / name, *options)[0] == 0
    (parse,) = each_parse(tmp_path / name)
    assert (parse.id, list(map(list, facts(parse)))) == ("=1", TRIPLES)


def test_triples_move_onto_a_dataset_s_tokens_and_take_their_boxes_from_spans(imported, written):
    line = {"text": "a brown dog sits on grass", "triples": [["dog", "near", "cat"]]}
    _, _, (parse, _) = imported(
        written("theirs.jsonl", line | {"spans": [{"phrase": "brown dog", "box": [1, 2, 30, 40]}]})
    )
    assert [(node.label, node.head, node.box) for node in parse.scene_graph] == [
        ("dog", 3, Box(1, 2, 30, 40)),
        ("cat", 0, None),
        ("near", 0, None),
    ]
    assert [(one.tokens, one.boxes) for one in parse.boxed_phrases] == [((2, 3), (Box(1, 2, 30, 40),))]


def test_nodes_without_words_stay_out_of_vlparse_json_and_refinement(vlparse, written, gold, tmp_path):
    record = {"image": gold[0].image, "tokens": ["a", "dog"], "triples": [["dog", "near", "cat"]], "brackets": [[1, 2]]}
    status, _, said = vlparse("export", written("a.jsonl", record), "--output", tmp_path / "vlparse.json")
    assert (status, "other nodes" in said) == (3, True)
    refined = as_gold(parse := to_parse(record), as_editable(parse))
    for kept in (*each_parse(tmp_path / "vlparse.json"), refined):
        assert [node.tokens for node in kept.scene_graph] == [(2,)]
    assert refined.brackets == parse.brackets


def test_trees_and_tables_become_datasets(vlparse, written, tmp_path):
    sources = {
        "trees": written("dev.trees", *GOLD),
        "factual": written("dev.csv", "caption,scene_graph", "cups,( cups )"),
    }
    for layout, source in sources.items():
        assert vlparse("data", layout, source, "--output", tmp_path / layout)[0] == 0
        assert [replace(one, id=None) for one in Dataset.open(tmp_path / layout).gold("dev")] == list(
            each_parse(source)
        )


def test_arc_scores_are_decoded_and_bad_ones_lose_no_other(imported, written):
    good = {"tokens": ["dogs", "run"], "arc_scores": [[0, None, np.log(3)], [0, 0, None]]}
    status, said, (parse, bad) = imported(written("theirs.jsonl", good, good | {"arc_scores": [[0]]}), onto=())
    assert (status, parse.heads, isinstance(bad, Failure), "2 rows of 3" in said) == (3, (2, 0), True, True)
    assert parse.head_posteriors[0] == pytest.approx((0.25, 0, 0.75))


def test_an_outside_model_s_record_may_hold_arrays():
    parse = parse_of_record({"brackets": np.array([[1, 2]]), "triples": [("cat",)]}, ["a", "cat"])
    assert (parse.brackets, facts(parse)) == ((Bracket(1, 2),), [("cat",)])
    with pytest.raises(VlparseError, match="Nothing is predicted"):
        parse_of_record({"logits": [1]}, ["a", "cat"])


@pytest.mark.parametrize("dropped", [(), ("tags",), ("tags", "scene_graph")])
def test_facts_are_stated_of_a_parser_s_own_output(vlparse, imported, written, dog_parse, tmp_path, dropped):
    record = {key: value for key, value in to_record(dog_parse).items() if key not in (*dropped, "relations")}
    record["head_posteriors"] = np.eye(len(dog_parse.tokens) + 1)[list(dog_parse.heads)].tolist()
    imported(file := written("parses.jsonl", record), onto=())
    for source in (file, tmp_path / "run"):
        status, printed, _ = vlparse("annotate", "rewrite", source, "--facts")
        assert (status, "( dog , is , brown )" in printed, "on , grass )" in printed) == (0, True, True)


def test_syntax_writes_a_run_over_its_gold_s_tokens(vlparse, written, tmp_path):
    gold = written(
        "gold.trees", "(S (NP (DT The) (NN dog)) (VP (VBZ runs) (PP (IN on) (NP (DT the) (NN grass)))) (. .))"
    )
    for given in (("--input", gold), ("--input", written("a.txt", "the dog runs on the grass"), "--gold", gold)):
        assert vlparse("syntax", *given, "--run", tmp_path / "run")[0] == 0
        (parse,) = (run := Run.open(tmp_path / "run")).parses()
        assert (parse.tokens, Bracket(4, 6, "PP") in parse.brackets) == (run.gold()[0].tokens, True)
    assert json.loads(vlparse("evaluate", "--pred", tmp_path / "run", "--json")[1])["sentence_f1"] > 50


def test_a_tree_may_follow_an_id_and_a_tab(imported, written):
    lines = (f"{number}\t{tree}" for number, tree in enumerate(BARE))
    status, _, parses = imported(written("theirs.txt", *lines), onto=("--gold", written("gold.mrg", *GOLD)))
    assert (status, spans(parses)) == (0, MOVED)


def test_graphs_without_captions_are_not_taken_for_trees(written):
    with pytest.raises(VlparseError, match="but not their captions"):
        list(each_parse(written("a.txt", "( cups , is , red ) , ( tray )", "( cups , on , tray )")))
    assert len(list(each_parse(written("b.txt", "( red , white , blue )", "( a cat )")))) == 2


def test_a_file_whose_brackets_count_from_0_is_refused(vlparse, imported, written):
    good, bad = ({"tokens": ["a", "red", "cat"], "brackets": [[first, 2]]} for first in (1, 0))
    file, gold = written("theirs.jsonl", good, bad, bad), written("gold.jsonl", good, good, good)
    status, said, _ = imported(file, onto=())
    assert (status, "looks counted from 0" in " ".join(said.split())) == (1, True)
    status, _, said = vlparse("evaluate", "--pred", file, "--gold", gold)
    assert (status, "looks counted from 0" in " ".join(said.split())) == (1, True)
    assert imported(written("slip.jsonl", good, bad), onto=())[0] == 3


def test_an_import_may_lack_a_word_that_its_gold_tags_as_punctuation(imported, written):
    gold = written("gold.mrg", "(S (NP (NNS Cats)) (: x) (VP (VBP sleep) (RB well)))")
    status, _, (parse,) = imported(written("theirs.txt", "( cats ( sleep well ) )"), onto=("--gold", gold))
    assert (status, parse.tokens, spans([parse])) == (0, ("Cats", "x", "sleep", "well"), [[(1, 4), (3, 4)]])
