import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.brackets import from_brackets, read_trees, to_brackets

CLEAN = "(S (NP (NNS Dogs)) (VP (VBP bark) (-LRB- -LRB-)))"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"( {CLEAN} )",
        f"(ROOT{CLEAN})",
        "(S\r\n(NP (NNS Dogs))\r\n(VP (VBP bark) (-LRB- **LL**)))\r\n",
        "( (CODE x))\n( (S (NP-SBJ-1 (NNS Dogs))\n  (VP=2 (VBP bark) (NP (-NONE- *T*-1)) (-LRB- -LRB-))))",
        "(s (np (nns Dogs)) (vp (vbp bark) (-lrb- -LRB-)))",
    ],
)
def test_the_ways_to_write_a_tree_read_alike(tmp_path, text):
    (tmp_path / "a.mrg").write_text(f"{text}\n\n{text}", newline="")
    problems = []
    assert list(map(to_brackets, read_trees(tmp_path / "a.mrg", problems))) == [CLEAN, CLEAN]
    assert not problems


@pytest.mark.parametrize(
    ("bad", "cause"),
    [("(S (NN a)", "opens more"), ("(S (NN a)))", "closes more"), ("(NP a b c)", "'a' stands outside")],
)
def test_a_bad_tree_is_named_by_its_line_and_the_others_are_kept(tmp_path, bad, cause):
    (tmp_path / "a.mrg").write_text(f"{CLEAN}\n\n{bad}\n{CLEAN}\n")
    problems = []
    assert len(read_trees(tmp_path / "a.mrg", problems)) == 2
    (problem,) = problems
    assert problem.startswith("a.mrg, line 3")
    assert cause in problem


def test_a_tree_past_the_limit_is_refused():
    with pytest.raises(VlparseError, match="over 150 brackets deep"):
        from_brackets("(S " * 5000 + "(NN a)" + ")" * 5000)


def test_a_deep_tree_over_many_lines_costs_no_other(tmp_path):
    (tmp_path / "a.mrg").write_text("(S\n" * 10**5 + "(NN a)" + ")" * 10**5 + f"\n{CLEAN}")
    problems = []
    assert list(map(to_brackets, read_trees(tmp_path / "a.mrg", problems))) == [CLEAN]
    assert problems == ["a.mrg, line 1: The tree is over 150 brackets deep, which is the limit."]


def test_all_of_masc_opens_but_its_one_malformed_tree(data):
    problems = []
    assert sum(len(read_trees(path, problems)) for path in (data / "masc").glob("*.mrg")) > 30_000
    assert [problem.split(",")[0] for problem in problems] == ["lw1.mrg"]
