import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.by_suffix import each_usable_parse
from vlparse_core.formats.factual import from_notation
from vlparse_core.formats.jsonl import to_parse
from vlparse_core.graphs.facts import facts
from vlparse_core.structure import Failure

GRAPH = "( cups , is , 2 ) , ( cups , on , tray )"
TRIPLES = [("cups", "is", "2"), ("cups", "on", "tray")]


@pytest.mark.parametrize(
    ("text", "graph", "places"),
    [
        ("Two cups on a tray", GRAPH, {"cups": (2,), "tray": (5,), "2": (1,), "on": (3,)}),
        ("a cart pulled by horses", "( horse , pv:pull , cart )", {"horse": (5,), "cart": (2,), "pv:pull": (3,)}),
        ("men watch other men", "( men:1 , v:watch , men )", {"men": (1,), "men:1": (4,), "v:watch": (2,)}),
        ("tree trunk by a tree", "( tree , by , tree trunk )", {"tree": (5,), "tree trunk": (1, 2), "by": (3,)}),
        ("the trunk of a tree", "( tree trunk )", {"tree trunk": (2, 5)}),
        ("a skate board", "( skateboard )", {"skateboard": (2, 3)}),
        ("a red cup and a red hat", "( hat , is , red )", {"hat": (7,), "red": (6,)}),
        ("a cat sat quietly on a mat", "( cat , sit on , mat )", {"cat": (2,), "mat": (7,), "sit on": (3, 5)}),
        ("a cat on a mat", "( cat , sit on , mat )", {"cat": (2,), "mat": (5,), "sit on": (3,)}),
        ("a bunch of keys", "( keys , is , group of )", {"keys": (4,), "group of": ()}),
        ("his hat", "( man , have , hat )", {"man": (), "hat": (2,), "have": ()}),
    ],
)
def test_a_triple_s_words_are_found_where_the_caption_has_them(text, graph, places):
    nodes = to_parse({"text": text, "scene_graph": graph}).scene_graph
    assert {node.label: node.tokens for node in nodes} == places
    assert all(node.head in (node.tokens or (0,)) for node in nodes)


@pytest.mark.parametrize(
    ("graph", "triples"),
    [
        ("(cups,is,2),(cups,on,tray)", TRIPLES),
        ("( cups , 2 ) ( cups , stand , on , tray ) ,", [TRIPLES[0], ("cups", "stand on", "tray")]),
        ("( cups , is , 1,000 )", [("cups", "is", "1,000")]),
        ("", []),
    ],
)
def test_the_notation_may_be_typed_loosely(graph, triples):
    assert from_notation(graph) == triples


@pytest.mark.parametrize(
    ("triples", "message"),
    [
        (["cup", "on", "tray"], "Triple 1 is cup"),
        ([["cup"], ["cup", "", "tray"]], "Triple 2"),
        ([["cup"]] * 1001, "limit is 1,000"),
        ("( cup , on , tray", "stands outside the brackets"),
    ],
)
def test_bad_triples_are_refused_with_the_cause(triples, message):
    with pytest.raises(VlparseError, match=message):
        to_parse({"tokens": ["a", "cup"], "triples": triples})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f'image_id,region_id,caption,scene_graph\n1,7,"two cups, on a tray","{GRAPH}"\n'),
        ("a.csv", f"\ufeffMy graphs;;\r\n;;\r\nID;Caption;Scene Graph\r\n7;two cups, on a tray;{GRAPH}\r\n;;\r\n"),
        ("a.txt", f"scene_graph\ttext\tid\n{GRAPH}\ttwo cups, on a tray\t7"),
        ("a.csv", f'id,caption,scene_graph\n7,"two cups,\non a tray","{GRAPH}"\nid,caption,scene_graph'),
        ("a.csv", f'id,caption,scene_graph\n7,"two cups, on a tray",{GRAPH}'),
        ("a.md", f'```csv\nid,caption,scene_graph\n7.0,"two cups, on a tray","{GRAPH}"\n```'),
    ],
    ids=["published", "excel", "tabs", "line break", "unquoted graph", "fenced"],
)
def test_a_table_is_read_as_users_save_it(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    problems = []
    (parse,) = each_usable_parse(tmp_path / name, problems)
    assert (parse.id, " ".join(parse.tokens), facts(parse), problems) == ("7", "two cups , on a tray", TRIPLES, [])


def test_a_bad_row_loses_no_other(tmp_path):
    rows = ['1,"an open quote,( cup )', f'1,cups,"{GRAPH}"', "2,cups,cup on tray", "3,,( cup )", "4,nothing,"]
    (tmp_path / "a.csv").write_text("\n".join(["id,caption,scene_graph", *rows]))
    problems = []
    parses = list(each_usable_parse(tmp_path / "a.csv", problems))
    assert [(one.id, None if isinstance(one, Failure) else facts(one)) for one in parses] == [
        ("1", [("cup",)]),
        ("1-2", TRIPLES),
        ("2", None),
        ("3", None),
        ("4", []),
    ]
    assert [one.split("a.csv, ")[1][:6] for one in problems] == ["line 4", "line 5"]
