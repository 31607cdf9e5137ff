import csv
import io
import json
import subprocess
from pathlib import Path

import pytest

import vlparse_core as vl
from vlparse_core.evaluation.metrics import SUPPORT_ERROR
from vlparse_core.evaluation.systems import Score, SystemTable
from vlparse_core.store.run import write_run

THREE = ("Base=runs/base", "near", "Ours=runs/seed-*")


def test_a_table_folds_seeds_and_marks_the_best_and_the_significant(runs, vlparse):
    status, output, _ = vlparse("compare", *THREE, "--against", "Base", "--metrics", "DDA")
    assert status == 0
    assert output.splitlines()[:4] == ["System           DDA", "Base    80.0", "near    80.5", "Ours    98.0 ± 1.0*‡"]
    assert "over 3 seeds" in output
    assert "‡ p < 0.01 against Base" in output


def test_csv_json_and_the_data_frame_hold_the_same_numbers(runs, vlparse):
    options = (*THREE, "--against", "runs/base", "--metric", "dda")
    rows = list(csv.DictReader(io.StringIO(vlparse("compare", *options, "--format", "csv")[1])))
    assert rows[2] == {"system": "Ours", "seeds": "3", "dda": "98.0", "dda_sd": "1.0", "dda_p": "0.001"}
    seeds = [vl.open_run("seed-0"), "seed-1", runs / "seed-2"]
    frame = vl.compare({"Base": "base"}, "near", {"Ours": seeds}, against="Base", metrics="dda")
    record = json.loads(vlparse("compare", *options, "--json")[1])
    assert record == {name: row.dropna().to_dict() for name, row in frame.iterrows()}
    assert record["near"]["dda_p"] == json.loads(vlparse("compare", "runs/base", "runs/near", "--json")[1])["dda"]["p"]


def test_seeds_that_equal_their_rival_tie_with_it(system):
    frame = vl.compare({"one": system(13), "three": [system(13)] * 3}, gold=system(0), against="one")
    assert (frame.dda_p["three"], frame.dda_sd["three"]) == (1, 0)


def test_runs_without_names_are_never_folded(runs, system):
    write_run(Path("lr=0.1/base"), system(0), None)
    frame = vl.compare("runs/base", "lr=0.1/base", system(2), system(4), "k=1=lr=0.1/base")
    assert frame.dda.to_dict() == {"runs/base": 80, "lr=0.1/base": 100, "parses": 99, "parses (2)": 98, "k=1": 100}


def test_the_best_calibration_is_the_lowest_and_ties_share_the_mark():
    column = {"a": Score((1.0,)), "b": Score((2.01,)), "c": Score((2.04,))}
    table = SystemTable(dict.fromkeys(column, 1), {SUPPORT_ERROR: column, "dda": column}, None, [], [])
    assert (table.best(SUPPORT_ERROR, 1), table.best("dda", 1), table.best("dda", 2)) == (["a"], ["b", "c"], ["c"])


def test_seeds_with_brackets_have_self_f1_and_a_tree_is_scored_on_its_own(bracketed):
    tree = [vl.JointParse(tokens=bracketed()[0].tokens, heads=(2, 0, 2, 3, 4))]  # It implies 3 to 5 and 4 to 5.
    seeds = [bracketed((1, 2), (3, 5)), bracketed((1, 2), (3, 4))]
    frame = vl.compare({"spans": seeds, "tree": tree}, gold=bracketed((1, 2), (3, 5)))
    assert frame.sentence_f1.to_dict() == {"spans": 75, "tree": 50}
    assert frame.self_f1.dropna().to_dict() == {"spans": 50}


def test_other_sentences_are_never_compared_in_silence(runs, system, vlparse):
    write_run(runs / "half", system(0, 20), system(0, 20))
    with pytest.warns(UserWarning, match="Only the 20 that all runs have"):
        assert vl.compare("seed-0", "half", "base").dda.tolist() == [98, 100, 80]
    with pytest.warns(UserWarning, match="no prediction for 20 of 40"):
        assert vl.compare("base", system(0, 20)).dda.tolist() == [80, 50]
    for kind in ("csv", "latex", "json"):
        assert "Warning: base has gold for 40" in vlparse("compare", "base", "half", "--format", kind)[2]
    write_run(runs / "other", system(0), system(1))
    with pytest.raises(vl.VlparseError, match=r"base and other: .* different gold for sentence s0"):
        vl.compare("base", "near", "other")


@pytest.mark.parametrize("name", ["table.tex", "table.csv"])
def test_a_table_replaces_its_like_and_no_table_of_the_users(runs, vlparse, name):
    assert [vlparse("compare", *systems, "--output", name)[0] for systems in (THREE, THREE[:2])] == [0, 0]
    own = Path(name).read_text().replace("UDA", "UDA & Mine").replace("uda", "uda,mine")
    Path(name).write_text(own)
    assert vlparse("compare", *THREE, "--output", name)[0] == 1
    assert Path(name).read_text() == own


def test_the_latex_compiles_with_any_names(runs, pdflatex):
    systems = {"[a]_1 & 50% #b": "base", "=$x^2$": "near", "Ours": ["seed-0", "seed-1", "seed-2"]}
    vl.compare(systems, against="[a]_1 & 50% #b", output="table.tex")
    assert r"Ours & \textbf{98.0}{\scriptsize\,$\pm$\,1.0}\rlap{$^\ddagger$} &" in Path("table.tex").read_text()
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    )
    compiled = subprocess.run([pdflatex, "-interaction=nonstopmode", "paper.tex"], capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["base"], "two runs or more"),
        (["A=base", "A=runs/base"], "given twice"),
        (["=base", "near"], "not NAME=RUN"),
        (["A=runs/none-*", "near"], "no run or file"),
        (["base", "near", "--against", "x"], "Choose from base, near"),
        (["base", "near", "--metrics", "x"], "no metric 'x'"),
        (["base", "near", "--metrics", "tuple_f1"], "They have dda, uda"),
        (["base", "near", "--output", "a.xlsx"], "names no format"),
        (["base", "near", "--format", "csv", "--output", "a.tex"], "End it with .csv"),
    ],
)
def test_a_mistake_is_named(runs, vlparse, arguments, said):
    status, _, errors = vlparse("compare", *arguments)
    assert (status, said in errors) == (1, True), errors
