import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import vlparse_core as vl
from tests import planted
from vlparse_core.analysis.run_tables import FIELDS
from vlparse_core.formats.by_suffix import write_parses
from vlparse_core.store.run import write_run

DOCS = Path(__file__).parents[2] / "docs"


def test_a_run_is_a_sequence_of_parses_that_draw_themselves(planted_runs):
    run = vl.open_run(planted_runs / "planted")
    assert [one.heads for one in run] == [one.heads for one in planted.planted()]
    assert (len(run), run[-1].id, [one.id for one in run[4:1:-2]]) == (300, run[299].id, [run[4].id, run[2].id])
    assert run.gold[1].heads == planted.gold()[1].heads
    assert "<image" in run[0]._repr_svg_()
    with pytest.raises(IndexError, match="counted from 0"):
        run[300]


def test_the_tables_hold_the_planted_errors(planted_runs):
    run = vl.open_run(planted_runs / "planted")
    words, sentences, nodes = run.words(), run.sentences(), run.nodes()
    wrong = words.query("arc != 'right'")
    assert set(zip(wrong.sentence + 1, wrong.token, strict=True)) == planted.WRONG_HEADS
    assert set(sentences.query("dda < 100").sentence + 1) == {2, 3, 7, 10}
    assert len(nodes) == sum(len(one.scene_graph) for one in planted.planted())
    assert nodes.query("cause == 'wrong box'")[["sentence", "token", "label"]].to_numpy().tolist() == [
        [0, 6, "triangle"]
    ]
    assert list(words) == ["sentence", *FIELDS]


def test_a_run_without_gold_has_the_same_columns_with_nothing_of_the_gold(dog_parse, tmp_path):
    write_run(tmp_path / "run", [vl.Failure("bad", "No photo."), dog_parse], None)
    run = vl.open_run(tmp_path / "run")
    words = run.words()
    assert list(words) == ["sentence", *FIELDS]
    assert (words["head"].tolist(), set(words.sentence)) == ([3, 3, 4, 0, 4, 5], {1})
    assert words[["gold_head", "gold_length", "arc", "alignment", "iou"]].isna().all(axis=None)
    assert run.sentences().error.fillna("").tolist() == ["No photo.", ""]
    assert run.nodes().label.tolist() == ["brown", "dog", "sits on", "grass"]
    assert (run[0], run.gold) == (vl.Failure("bad", "No photo."), None)
    with pytest.raises(vl.VlparseError, match="no gold"):
        run.plot("direction")


def test_spans_and_tuples_are_listed_as_missed_and_invented(bracketed):
    run = vl.open_run(bracketed((1, 2), (3, 4)), gold=bracketed((1, 2, "NP"), (3, 5, "VP")))
    spans = run.spans()[["first", "last", "match"]].to_numpy().tolist()
    assert sorted(spans) == [[1, 2, "right"], [3, 4, "invented"], [3, 5, "missed"]]
    assert run.nodes().empty
    graph = {"tokens": ["cups", "on", "tray"], "triples": [["cups", "on", "tray"]]}
    run = vl.open_run([graph | {"triples": [["cups", "on", "shelf"]]}], gold=[graph])
    assert run.tuples().query("match == 'invented'")["tuple"].str.contains("shelf").tolist() == [True, True]
    assert pd.isna(run.nodes().set_index("label").token["shelf"])


def test_evaluate_gives_the_commands_dict_from_any_source(runs, system, vlparse):
    printed = json.loads(vlparse("evaluate", "--pred", "runs/near", "--json", "--intervals", "--by-length")[1])
    assert printed["dda"] == 80.5
    write_parses(Path("near.jsonl"), system(39))
    write_parses(Path("gold.conllu"), system(0))
    run = vl.open_run("near")
    for source, gold in (
        *((one, None) for one in (run, "near", "runs/near", runs / "near", vl.open_run("near.jsonl", "gold.conllu"))),
        *(("near.jsonl", gold) for gold in ("gold.conllu", run, run.gold, "base")),
        (iter(system(39)), system(0)),
        (list(run), "gold.conllu"),
        ([{"tokens": one.tokens, "heads": np.array(one.heads)} for one in run], run),
    ):
        assert vl.evaluate(source, gold=gold, intervals=True, by_length=True) == printed


def test_a_bad_sentence_is_warned_of_and_counts_as_wrong(runs, system):
    write_parses(file := Path("system.jsonl"), system(0)[:-1])
    file.write_text(file.read_text() + "{\n")
    with pytest.warns(UserWarning, match="1 of the inputs failed"):
        assert vl.evaluate(file, "base")["dda"] == 97.5


@pytest.mark.parametrize(
    ("source", "said"),
    [("nowhere", "one of .*base"), ([], "no parse"), (["a dog"], "Parse 0"), (3, "not a int"), ([{}], "Parse 0")],
)
def test_a_source_that_is_none_is_refused(runs, source, said):
    with pytest.raises(vl.VlparseError, match=said):
        vl.open_run(source)


def test_a_users_text_stays_text_in_a_notebook(dog_parse, tmp_path):
    odd = replace(dog_parse, id="<u>", tokens=("<script>", *dog_parse.tokens[1:]), image=str(tmp_path / "lost.jpg"))
    write_run(folder := tmp_path / "<i>", [odd], [odd], note="<em>")
    run = vl.open_run(folder)
    shown = [run._repr_html_(), run[0]._repr_svg_(), vl.compare({"<script>": run, "b": run})._repr_html_()]
    shown.append(replace(run.plot("direction"), title="<script>")._repr_svg_())
    assert all("&lt;script&gt;" in one and not re.search("<(script|u|i|em)>", one) for one in shown)


def test_opening_and_scoring_a_run_imports_no_torch(runs):
    program = """
import sys, vlparse_core as vl
run = vl.open_run("near")
run[0].svg(), run.words(), run.sentences(), run.nodes(), run.plots(), vl.evaluate(run), vl.compare(run, "base")
vl.train, vl.predict
print(*{"torch", "transformers", "numba", "streamlit"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "\n"


def test_the_docs_list_every_public_name():
    text = (DOCS / "python.md").read_text("utf-8")
    assert [name for name in vl.__all__ if f"vl.{name}" not in text or not getattr(vl, name).__doc__] == []
    assert [name for name in vars(vl.Run) if name[0] != "_" and f"run.{name}" not in text] == []


def test_brackets_without_the_golds_order_or_punctuation_open_over_its_tokens(tmp_path):
    (gold := tmp_path / "gold.trees").write_text(
        "(S (NP (DT A) (NN cat)) (VP (VBZ sleeps)) (. .))\n(S (NP (NNS Dogs)) (VP (VBP eat) (NN meat)) (. .))\n"
    )
    (mine := tmp_path / "mine.trees").write_text("( ( dogs eat ) meat )\n( ( a cat ) sleeps )\n")
    run = vl.open_run(mine, gold=gold)
    assert [one.tokens[0] for one in run] == ["A", "Dogs"]
    assert run.sentences().sentence_f1.tolist() == [100, 0]
    assert vl.evaluate(run) == vl.evaluate(mine, gold)
