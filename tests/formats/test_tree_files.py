import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vlparse_core import VlparseError
from vlparse_core.formats.by_suffix import each_pair, each_usable_parse, write_parses
from vlparse_core.formats.jsonl import to_parse, to_record
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Bracket, Failure, JointParse

PENN = "(S (NP (DT A) (NN cat)) (VP (VBZ sleeps)) (. .))"
INDENTED = """( (CODE <start>))

( (S (NP-SBJ-1 (DT A)
\t(NN cat))
     (VP (VBZ sleeps)
\t (NP (-NONE- *T*-1)))
     (. .)))
"""


@pytest.fixture
def read(tmp_path):
    def run(text, name="trees.txt", **options):
        (tmp_path / name).write_bytes(text.encode())
        problems = []
        return list(each_usable_parse(tmp_path / name, problems, **options)), problems

    return run


def outline(parse):
    return None if isinstance(parse, Failure) else (" ".join(parse.tokens), to_record(parse)["brackets"])


@pytest.mark.parametrize("name", ["a.txt", "a.mrg", "a.conllu", "a.jsonl", "a"])
@pytest.mark.parametrize(
    "text",
    [
        f"{PENN}\n(ROOT {PENN})\n",
        f"\ufeffMy trees\r\n\r\n  ( {PENN} ) (TOP {PENN})",
        INDENTED * 2,
        "\n".join(line.strip() for line in (INDENTED * 2).split("\n")),
        f"(\n{PENN}\n)\n" * 2,
        f"{PENN.replace('(', '( ').replace(')', ' )')}\n" * 2,
    ],
    ids=["lines", "title", "indented", "unindented", "wrapper apart", "spaced"],
)
def test_penn_trees_read_alike_in_any_layout_and_under_any_name(read, text, name):
    brackets = (Bracket(1, 4, "S"), Bracket(1, 2, "NP"), Bracket(3, 3, "VP"))
    tokens, tags = ("A", "cat", "sleeps", "."), ("DT", "NN", "VBZ", ".")
    assert read(text, name) == ([JointParse(tokens=tokens, tags=tags, heads=(None,) * 4, brackets=brackets)] * 2, [])


@pytest.mark.parametrize(
    ("text", "words", "brackets"),
    [
        ("( ( a cat ) ( is asleep ) )", "a cat is asleep", [[1, 4], [1, 2], [3, 4]]),
        ("((a cat) sleeps)", "a cat sleeps", [[1, 3], [1, 2]]),
        ("( a cat ) sleeps", "a cat sleeps", [[1, 2]]),
        ("( in ( to town ) )", "in to town", [[1, 3], [2, 3]]),
        ("( A ( CAT SLEEPS ) )", "A CAT SLEEPS", [[1, 3], [2, 3]]),
        ("( 2 cats )", "2 cats", [[1, 2]]),
        ("( cat )", "cat", [[1, 1]]),
        ("( **LP** ( a **RP** ) **ll** )", "( a ) (", [[1, 4], [2, 3]]),
        ("(NN cat)", "cat", []),
        ("(np (nn cat))", "cat", [[1, 1, "NP"]]),
        ("(pp (in in) (np (nn town)))", "in town", [[1, 2, "PP"], [2, 2, "NP"]]),
        ("(S (NP a cat) (VP sleeps))", "a cat sleeps", [[1, 3, "S"], [1, 2, "NP"], [3, 3, "VP"]]),
        ("(NT-3 (T-5 a) (T-7 cat))", "a cat", [[1, 2, "NT-3"]]),
        ("(PRN (-LRB- () (SYM \\) (-RRB- )))", "( \\ )", [[1, 3, "PRN"]]),
    ],
)
def test_labels_are_told_from_words(read, text, words, brackets):
    assert list(map(outline, read(text)[0])) == [(words, brackets)]


def test_a_file_s_other_trees_decide_a_doubtful_one(read):
    parses, problems = read("cats\n(to town)\n((a cat) (is asleep))\n((a dog) barks)")
    assert ([one.tokens for one in parses[:2]], problems) == ([("cats",), ("to", "town")], [])


def test_a_bad_tree_keeps_its_place_and_loses_no_other(read):
    lines = [PENN, PENN[:-1], PENN, f"{PENN})", "(())", PENN.replace("(NN cat)", "cat"), PENN]
    parses, problems = read("\n".join(lines))
    assert [isinstance(one, JointParse) for one in parses] == [True, False, True, False, False, False, True]
    assert [one.split("trees.txt, ")[1][:22] for one in problems] == [
        "line 2: The tree opens",
        "line 4: The tree close",
        "line 6: 'cat' stands o",
    ]


@pytest.mark.parametrize(
    "tree", ["( " + "a " * 1001 + ")", "( " * 200_000, "( " * 10_001 + "a b" + " )" * 10_001], ids=len
)
def test_a_tree_past_a_limit_is_listed(read, tree):
    parses, (problem,) = read(f"( a ( big cat ) )\n{tree}\n( ( a dog ) barks )")
    assert ("line 2" in problem, "limit" in problem, outline(parses[2])[0]) == (True, True, "a dog barks")


def test_vc_pcfg_s_lines_hold_both_the_gold_and_the_prediction(read):
    line = [["a", "cat", "sleeps"], [[0, 1], [0, 2]], ["NP-SBJ", "S"], [[1, 2], [0, 2]]]
    text = "\n".join(map(json.dumps, [line, ["a cat sleeps", *line[1:3], [[1, 3]]]]))
    gold, predicted = read(text, "pred.json"), read(text, "pred.json", cycles=[])
    assert (list(map(outline, gold[0])), gold[1]) == ([("a cat sleeps", [[1, 2, "NP"], [1, 3, "S"]])] * 2, [])
    assert list(map(outline, predicted[0])) == [("a cat sleeps", [[2, 3], [1, 3]]), None]
    assert "line 2: The span [1, 3] is not a first and a last token from 0 to 2" in predicted[1][0]


@pytest.mark.parametrize("indent", [None, 1])
def test_vc_pcfg_s_sentences_may_be_one_list(read, indent):
    parses, problems = read(json.dumps([[["a", "cat"], [[0, 1]], ["NP"], []]] * 2, indent=indent), "pred.json")
    assert (list(map(outline, parses)), problems) == ([("a cat", [[1, 2, "NP"]])] * 2, [])


def test_json_brackets_need_no_heads_and_count_from_one():
    parse = to_parse({"tokens": ["a", "cat"], "brackets": [[1, 2, "NP"], [2, 2]]})
    assert (parse.has_tree, parse.brackets) == (False, (Bracket(1, 2, "NP"), Bracket(2, 2)))
    assert outline(to_parse({"brackets": "( a cat )"})) == ("a cat", [[1, 2]])
    with pytest.raises(VlparseError, match="Count from 1"):
        to_parse({"tokens": ["a", "cat"], "brackets": [[0, 1]]})


def test_trees_give_their_tokens_to_parse(tmp_path):
    (tmp_path / "a.mrg").write_text(INDENTED)
    assert [(pair.tokens, pair.tags) for pair in each_pair(tmp_path / "a.mrg")] == [(("A", "cat", "sleeps", "."), None)]


@st.composite
def bracketed(draw, labels):
    tokens = draw(st.lists(st.sampled_from(["a", "NP", "in", "(", ":)", "\\", "é", "2"]), min_size=1, max_size=6))

    def over(first, last):
        yield Bracket(first, last, draw(labels))
        if first < last:
            cut = draw(st.integers(first, last - 1))
            yield from (one for part in ((first, cut), (cut + 1, last)) if draw(st.booleans()) for one in over(*part))

    return JointParse(tokens=tuple(tokens), heads=(None,) * len(tokens), brackets=tuple(over(1, len(tokens))))


@settings(max_examples=25)
@given(bracketed(st.none()) | bracketed(st.sampled_from(["S", "NP"])))
def test_brackets_survive_every_format(tmp_path_factory, parse):
    folder = tmp_path_factory.mktemp("round")
    plain = JointParse(tokens=("a", "big", "cat"), heads=(None,) * 3, brackets=(parse.brackets[0]._replace(last=3),))
    for name in ("a.trees", "a.jsonl", "a.conllu"):
        assert write_parses(folder / name, [plain, plain, parse]) == []
        assert list(each_usable_parse(folder / name, [])) == [plain, plain, parse]
    flat = JointParse(tokens=("a",), heads=(None,), brackets=())
    write_run(folder / "run", [parse, flat], None)
    assert Run.open(folder / "run").parses() == [parse, flat]


def test_a_dependency_tree_is_written_as_its_subtrees_and_what_no_tree_can_hold_is_listed(tmp_path):
    tokens = ("a", "cat", "on", "a", "mat")
    parses = [
        JointParse(tokens=tokens, heads=(2, 0, 2, 5, 3)),
        JointParse(id="x", tokens=tokens, heads=(None,) * 5, brackets=(Bracket(1, 3), Bracket(3, 5))),
        JointParse(id="y", tokens=tokens, heads=(None,) * 5),
    ]
    crossing, treeless = write_parses(tmp_path / "a.trees", parses)
    assert (tmp_path / "a.trees").read_text() == "( a cat ( on ( a mat ) ) )\n( ( a cat on ) a mat )\n"
    assert crossing.startswith("x: brackets that cross") and treeless.startswith("y: it has neither")
