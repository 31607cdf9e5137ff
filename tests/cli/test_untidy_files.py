"""Files as users have them, through the commands: untidy ones read as clean ones do, and a bad row costs no other."""

import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.formats.reading import read_parses
from vlparse_core.render.linked_view import linked_view
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.run import Run
from vlparse_core.structure import Failure


def conll(words, heads, name=None):
    rows = enumerate(zip(words.split(), heads, strict=True), 1)
    comment = f"# sent_id = {name}\n" if name else ""
    return comment + "".join(f"{n}\t{word}\t_\tNOUN\tNN\t_\t{head}\tdep\t_\t_\n" for n, (word, head) in rows) + "\n"


def record(words, heads, name=None):
    return json.dumps({"id": name, "tokens": words.split(), "heads": heads}) + "\n"


DOGS, CATS, BIRDS = ("Dogs bark", [2, 0]), ("Old cats sleep", [2, 3, 0]), ("Birds sing very old songs", [2, 0, 4, 5, 2])
CLEAN = conll(*DOGS) + conll(*CATS) + conll(*BIRDS)
BEYOND, CYCLE = ("Old cats sleep", [2, 9, 0]), ("Old cats sleep", [2, 3, 2])  # The fault is on the file's line 5.
OUT_OF_RANGE, ROUND = "line 5: Token 2 has head 9", "line 5: The heads form a cycle through token 2"


def around(sentence, write=conll):
    return write(*DOGS) + (sentence if isinstance(sentence, str) else write(*sentence)) + write(*BIRDS)


def put(name, text):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put("clean.conllu", CLEAN)


@pytest.fixture
def scored(vlparse):
    """The exit status, the right and the scored arcs, and the messages."""

    def run(gold, predicted):
        status, output, said = vlparse("evaluate", "--gold", gold, "--pred", predicted, "--json", "--intervals")
        rate = json.loads(output)["intervals"]["dda"] if output else {}
        return status, (rate.get("right"), rate.get("count")), said

    return run


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n\n", "\n \n\n"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n\n", "\n").strip(),
        "# newdoc\n\n" + CLEAN.replace("\n\n", "\n# text = 1\n").replace("3\tvery", "# a doubt\n3\tvery"),
        "My trees\nID\tFORM\tLEMMA\n" + CLEAN,
        CLEAN.replace("\n\n", "\n").replace("1\tOld", "1-2\tOldcats" + "\t_" * 8 + "\n1\tOld"),
        CLEAN.replace("1\tOld", "0.1\tit" + "\t_" * 8 + "\n1\tOld").replace("3\tvery", "2.1\tdo\t_\n3\tvery"),
        CLEAN.replace("\t", "   "),
        CLEAN.replace("\t", "  \t"),
    ],
    ids=["windows", "doubled", "spaced", "unspaced", "comments", "title", "multiword", "empty", "spaces", "padded"],
)
def test_untidy_conll_scores_as_the_clean_file(scored, text):
    assert scored(put("gold.conllu", text), "clean.conllu")[:2] == (0, (10, 10))


def test_an_unknown_head_is_not_scored_in_gold_and_is_wrong_in_a_prediction(scored):
    put("blank.conllu", around(("Old cats sleep", ["_", 3, 0])))
    assert scored("blank.conllu", "clean.conllu")[:2] == (0, (9, 9))
    assert scored("clean.conllu", "blank.conllu")[:2] == (0, (9, 10))


def test_crossing_arcs_are_scored_and_drawn(scored):
    words, heads = "A hearing is scheduled on the issue today", [2, 3, 0, 3, 2, 7, 5, 4]
    put("gold.conllu", conll(words, heads))
    assert scored("gold.conllu", put("projective.conllu", conll(words, [2, 3, 0, 3, 4, 7, 5, 4])))[:2] == (0, (7, 8))
    (tree,) = read_parses(Path("gold.conllu"))
    titles = ElementTree.fromstring(linked_view(tree, None)).iterfind(".//{*}title")
    ends = ["root", *words.split()]
    assert {title.text for title in titles} >= {f"{ends[head]} → {ends[child]}" for child, head in enumerate(heads, 1)}


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("bad.conllu", around(BEYOND), OUT_OF_RANGE),
        ("bad.conllu", around(("Old cats sleep", [2, "x", 0])), "line 5: CoNLL has numbers in its first and seventh"),
        ("bad.conllu", around(conll("Hi", [0])[2:]), "line 4: CoNLL has numbers"),
        ("bad.jsonl", around(BEYOND, record), "line 2: Token 2 has head 9"),
        ("bad.jsonl", around('{"tokens": ["Old", \n', record), "line 2: This is not JSON"),
        ("bad.jsonl", around(("Old \ud83d sleep", [2, 3, 0]), record), "line 2: `tokens[1]` holds half of an emoji"),
        ("bad.jsonl", around("[" * 10**5 + "\n", record), "line 2: Its lists and objects are nested past the limit"),
    ],
    ids=["range", "head", "row", "json range", "cut", "surrogate", "deep"],
)
def test_a_bad_sentence_is_named_and_keeps_its_place_on_either_side(scored, name, text, fault):
    put(name, text)
    for sides, arcs in ((("clean.conllu", name), (7, 10)), ((name, "clean.conllu"), (7, 7))):
        status, found, said = scored(*sides)
        assert (status, found) == (3, arcs)
        assert f"{name}, {fault}" in said


def test_a_cycle_is_named_and_left_out_of_gold_but_scored_arc_by_arc_in_a_prediction(scored):
    put("cycle.conllu", around(CYCLE))
    as_gold, as_prediction = scored("cycle.conllu", "clean.conllu"), scored("clean.conllu", "cycle.conllu")
    assert (as_gold[:2], as_prediction[:2]) == ((3, (7, 7)), (0, (9, 10)))
    assert f"cycle.conllu, {ROUND}" in as_gold[2]
    assert f"cycle.conllu, {ROUND}" in as_prediction[2]


def test_a_saved_table_says_that_bad_gold_is_left_out(vlparse):
    output = vlparse("evaluate", "--gold", put("bad.conllu", around(BEYOND)), "--pred", "clean.conllu")[1]
    assert "not scored if gold and count as wrong if predicted: 1." in output


def test_a_line_broken_in_two_stops_a_join_by_order_and_is_named(scored):
    status, _, said = scored(put("gold.jsonl", around(record(*CATS).replace(", ", ",\n", 1), record)), "clean.conllu")
    assert status == 1
    assert "Mend this first: gold.jsonl, line 2: This is not JSON" in said


def test_a_file_with_no_good_sentence_is_refused_and_not_scored_zero(scored):
    status, _, said = scored("clean.conllu", put("prose.conllu", "Dogs bark.\nOld cats sleep.\n"))
    assert (status, "prose.conllu, line 1: This is not CoNLL" in said) == (1, True)


def test_a_failure_that_the_system_recorded_is_no_bad_row(scored):
    assert scored("clean.conllu", put("p.jsonl", around('{"error": "No photo."}\n', record)))[:2] == (0, (7, 10))


def test_compare_counts_a_bad_prediction_as_wrong(vlparse):
    systems = "clean.conllu", put("bad.conllu", around(BEYOND))
    status, output, said = vlparse("compare", *systems, "--gold", "clean.conllu", "--json")
    assert (status, json.loads(output)["dda"]["difference"]) == (3, pytest.approx(-30))
    assert f"bad.conllu, {OUT_OF_RANGE}" in said


@pytest.mark.parametrize("ids", [("2", "1"), (2, 1), (2.0, 1.0)])
def test_an_id_joins_as_a_number_or_a_string(scored, ids):
    put("gold.jsonl", record(*DOGS, 1) + record(*CATS, "2"))
    assert scored("gold.jsonl", put("p.jsonl", record(*CATS, ids[0]) + record(*DOGS, ids[1])))[:2] == (0, (5, 5))


@pytest.mark.parametrize(
    ("bad", "fault"),
    [(BEYOND, OUT_OF_RANGE), (CYCLE, ROUND), (("cats " * 400, range(400)), "sentence 2: The caption has 400 tokens")],
    ids=["range", "cycle", "long"],
)
def test_a_treebank_keeps_its_other_sentences_and_their_ids(vlparse, bad, fault):
    status, _, said = vlparse("data", "conllu", put("dev.conllu", around(bad)), "--output", "set")
    assert (status, [tree.id for tree in Dataset.open(Path("set")).gold("dev")]) == (3, ["dev-1", "dev-3"])
    assert f"dev.conllu, {fault}" in said


@pytest.mark.parametrize(
    ("command", "read"),
    [
        (("parse", "--input"), read_parses),
        (("predict",), lambda folder: Run.open(folder).parses()),
        (("import",), lambda folder: Run.open(folder).parses()),
        (("annotate", "rewrite"), read_parses),
    ],
    ids=["parse", "predict", "import", "rewrite"],
)
def test_a_bad_or_overlong_sentence_fails_in_its_place(vlparse, command, read):
    put("bad.conllu", around(BEYOND) + conll("cats " * 400, range(400)))
    status, _, said = vlparse(*command, "bad.conllu", "--output", "out.jsonl")
    lengths = [None if isinstance(one, Failure) else len(one.tokens) for one in read(Path("out.jsonl"))]
    assert (status, lengths) == (3, [2, None, 5, None])
    assert f"bad.conllu, {OUT_OF_RANGE}" in said
    assert "400 tokens and the limit is 250" in said


@pytest.mark.parametrize(
    ("command", "done"),
    [
        (("export", "bad.conllu", "--output", "out.jsonl"), "Wrote out.jsonl"),
        (("annotate", "start", "bad.conllu", "--output", "out"), "with 2 samples"),
        (("import", "clean.conllu", "--gold", "bad.conllu", "--output", "out"), "for 2 of 3 captions"),
        (("data", "silver", "set", "bad.conllu"), "dev: 2 of 3 captions"),
    ],
    ids=["export", "start", "import's gold", "silver"],
)
def test_other_commands_keep_the_good_sentences(vlparse, command, done):
    put("bad.conllu", around(BEYOND))
    vlparse("data", "conllu", "clean.conllu", "--split", "dev", "--output", "set")
    status, _, said = vlparse(*command)
    assert (status, done in said, f"bad.conllu, {OUT_OF_RANGE}" in said) == (3, True, True)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (("annotate", "rewrite", "cycle.conllu"), 3),
        (("import", "cycle.conllu", "--output", "out"), 0),
        (("data", "silver", "set", "cycle.conllu"), 0),
    ],
    ids=["rewrite", "import", "silver"],
)
def test_other_commands_name_a_cycle(vlparse, command, status):
    put("cycle.conllu", around(CYCLE))
    vlparse("data", "conllu", "clean.conllu", "--split", "dev", "--output", "set")
    found, _, said = vlparse(*command)
    assert (found, f"cycle.conllu, {ROUND}" in said) == (status, True)


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 3), ("utf-16", 1)])
def test_a_table_in_excels_other_encodings_is_told_how_to_save_it(vlparse, encoding, line):
    put("captions.csv", "image,caption\r\na.jpg,A dog\r\na.jpg,A café\r\n".encode(encoding))
    status, _, said = vlparse("data", "folder", "captions.csv", "--output", "set")
    assert (status, f"captions.csv, line {line}: this is not UTF-8" in said, '"CSV UTF-8"' in said) == (1, True, True)


def test_a_table_from_a_european_spreadsheet_imports_as_typed(vlparse):
    Image.new("RGB", (2, 2)).save("007.jpg")
    put("captions.csv", '\ufeffsep=;\r\nPhotos;\r\n;\r\nImage;Caption\r\n7;"A café;\nit says ""hi"""\r\n;\r\n')
    assert vlparse("data", "folder", "captions.csv", "--output", "set")[0] == 0
    assert [" ".join(pair.tokens) for pair in Dataset.open(Path("set")).pairs("train")] == ['A café ; it says " hi "']


def test_a_whole_json_file_past_the_limit_of_nesting_is_refused(vlparse):
    status, _, said = vlparse("data", "coco", put("deep.json", '{"images": ' + "[" * 10**5), "--output", "set")
    assert (status, "deep.json: Its lists and objects are nested past the limit of about 1,000" in said) == (1, True)


UP = "../../../outside"
_COCO = {"images": [{"id": UP, "file_name": f"{UP}.jpg"}], "annotations": [{"image_id": UP, "caption": "Hi"}]}
_VLPARSE = {"image": {"width": 2, "height": 2}, "sentence": {UP: {"text": "Hi", "pos": ["UH"], "dephead": [0]}}}


@pytest.mark.parametrize(
    ("kind", "name", "text"),
    [
        ("folder", "a.csv", f"id,image,caption,split\n{UP},{UP}.jpg,Hi,{UP}"),
        ("coco", "a.json", json.dumps(_COCO)),
        ("gqa", "a.json", json.dumps({UP: {"width": 2, "height": 2, "objects": {}}})),
        ("genome", "a.json", json.dumps([{"image_id": UP}])),
        ("vlparse", "a.json", json.dumps({UP: _VLPARSE})),
        ("conllu", "a.conllu", f"# image = {UP}.jpg\n{conll(*DOGS, UP)}"),
        ("flickr", "a.token.txt", f"{UP}.jpg#0\tHi\noutside.jpg#0\tHi"),
    ],
    ids=lambda value: value if value.isalpha() else "",
)
def test_no_name_in_a_file_leads_an_import_out_of_its_folder(vlparse, tmp_path, kind, name, text):
    source, output = Path(put(f"in/{name}", text)), Path("a/b/c/set").absolute()
    Image.new("RGB", (2, 2)).save("in/outside.jpg")
    output.parent.mkdir(parents=True)
    before = set(tmp_path.rglob("*"))
    vlparse("data", kind, source.parent if kind == "flickr" else source, "--output", output)
    assert len(Dataset.open(output).splits) == 1
    assert [path for path in set(tmp_path.rglob("*")) - before if not path.is_relative_to(output)] == []


@pytest.mark.parametrize("split", [UP, f"dev/{UP}", "dev\\..\\x"])
def test_a_split_that_is_a_path_is_refused(vlparse, split):
    status, _, said = vlparse("data", "conllu", "clean.conllu", "--split", split, "--output", "set")
    assert (status, "cannot name a split" in said or "neither a name" in said, Path("set").exists()) == (1, True, False)


def test_predict_lists_a_bad_gold_sentence_once_and_is_scored_on_the_others(vlparse):
    status, _, said = vlparse("predict", "clean.conllu", "--gold", put("bad.conllu", around(BEYOND)), "--output", "run")
    assert (status, said.count(f"bad.conllu, {OUT_OF_RANGE}")) == (3, 1)
    assert (
        json.loads(vlparse("evaluate", "--pred", "run", "--json", "--intervals")[1])["intervals"]["dda"]["count"] == 7
    )


def test_output_is_utf_8_whatever_the_code_page(vlparse, monkeypatch):
    monkeypatch.setattr("sys.stdout", output := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert vlparse("compare", "clean.conllu", "clean.conllu", "--gold", "clean.conllu")[0] == 0
    assert "B − A" in output.buffer.getvalue().decode()


def test_conll_2009_is_named_and_not_read_as_having_no_trees(scored):
    rows = "1 Dogs dog dog NNS NNS _ _ 2 2 SBJ SBJ _ _\n2 bark bark bark VBP VBP _ _ 0 0 ROOT ROOT _ _\n"
    status, _, said = scored("clean.conllu", put("old.conll", rows.replace(" ", "\t")))
    assert (status, "old.conll, line 1: This looks like CoNLL-2009" in said) == (1, True)


def test_conll_under_another_name_is_told_its_suffix(scored):
    assert "CoNLL needs a name that ends in .conllu" in scored("clean.conllu", put("trees.txt", CLEAN))[2]


def test_an_imported_bad_sentence_is_listed_once_and_its_caption_keeps_the_cause(vlparse):
    status, _, said = vlparse("import", put("bad.conllu", around(BEYOND)), "--gold", "clean.conllu", "--output", "run")
    assert (status, "1 of the inputs failed" in said) == (3, True)
    assert OUT_OF_RANGE in Run.open(Path("run")).parses()[1].error


def test_a_missing_photo_is_named_with_its_first_line(vlparse):
    table = put("photos/captions.csv", "image,caption\ndog.png,A dog.\ngone.png,A cat.\ngone.png,A kitten.\n")
    Image.new("RGB", (4, 4)).save("photos/dog.png")
    status, _, said = vlparse("data", "folder", table, "--output", "set")
    assert (status, "captions.csv, line 3: The photo 'gone.png' is not under" in said) == (3, True)
