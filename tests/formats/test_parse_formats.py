"""The registry of formats, through the command line, with a format from outside the package."""

import json
import subprocess
import sys

import pytest
from PIL import Image

from vlparse_core.formats.by_suffix import each_pair, write_parses
from vlparse_core.store.refinement import Refinement
from vlparse_core.store.run import Run
from vlparse_core.structure import Box, Failure, JointParse, Pair

PLUGIN = """
import json
import numpy

class Slashes:
    def read(path):
        for line in path.read_text().splitlines():
            tokens, heads = zip(*(word.split("/") for word in line.split()))
            yield {"tokens": tokens, "heads": numpy.array(heads, int)}

    def write(path, records):
        with path.open("w") as file:
            for record in records:
                if any("/" in token for token in record["tokens"]):
                    raise ValueError("A token holds a slash.")
                print(*map("{}/{}".format, record["tokens"], record["heads"]), file=file)

class Source:
    def read(path):
        return json.loads(path.read_text())

class Sink:
    def write(path, records):
        path.write_text(" ".join(record["tokens"][0] for record in records))
"""
TREES = "Dogs/2 run/0\nA/2 cat/3 sits/0\n"
DOGS = JointParse(tokens=("Dogs", "run"), heads=(2, 0))


@pytest.fixture(autouse=True)
def plugin(install_plugin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.toy").write_text(TREES)
    return install_plugin(PLUGIN, {"vlparse.formats": {"toy": "Slashes", "src": "Source", "sink": "Sink"}})


def test_an_outside_format_is_scored_on_either_side(vlparse, tmp_path):
    (tmp_path / "b.TOY").write_text("Dogs/2 run/0\nA/3 cat/3 sits/0\n")
    status, printed, _ = vlparse("evaluate", "--pred", "b.TOY", "--gold", "a.toy", "--json")
    assert (status, json.loads(printed)["dda"]) == (0, pytest.approx(80))


def test_it_is_imported_and_exported_again(vlparse, tmp_path):
    assert vlparse("import", "a.toy", "--output", "run")[0] == 0
    assert Run.open(tmp_path / "run").parses()[1].heads == (2, 3, 0)
    assert vlparse("export", "run", "--output", "b.toy")[0] == 0
    assert (tmp_path / "b.toy").read_text() == TREES


def test_it_may_give_a_grounders_spans_to_import(vlparse, tmp_path):
    line = {"text": "A dog", "spans": [{"phrase": "dog", "boxes": [[5, 5, 10, 20]]}]}
    (tmp_path / "a.src").write_text(json.dumps([line, {"text": "Hi"}]))
    status, _, said = vlparse("import", "a.src", "--output", "run", "--boxes", "xywh")
    assert (status, "a.src, sentence 2: Nothing is predicted" in said) == (3, True)
    assert Run.open(tmp_path / "run").parses()[0].alignment(2).boxes == (Box(5, 5, 15, 25),)


def test_its_captions_are_parsed(vlparse, tmp_path):
    assert vlparse("parse", "--input", "a.toy", "--output", "b.jsonl")[0] == 0
    assert json.loads((tmp_path / "b.jsonl").read_text().splitlines()[1])["tokens"] == ["A", "cat", "sits"]
    assert vlparse("parse", "--input", "a.toy", "--output", "b.sink")[0] == 0
    assert (tmp_path / "b.sink").read_text() == "Dogs A"


def test_the_parser_is_given_its_photos_but_not_its_trees(tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.png")
    (tmp_path / "a.src").write_text(json.dumps([{"id": 1, "image": "a.png", "tokens": ["Hi"], "heads": [0]}]))
    assert list(each_pair(tmp_path / "a.src")) == [Pair(1, tokens=("Hi",), image=str(tmp_path / "a.png"))]


def test_it_is_annotated(vlparse, tmp_path):
    typed = {"tokens": ["Dogs", "run"], "heads": [2, 0], "tags": ["NNS", "VBP"], "relations": ["nsubj", "root"]}
    (tmp_path / "a.src").write_text(json.dumps([typed]))
    assert vlparse("annotate", "rewrite", "a.src", "--output", "b.toy")[0] == 0
    assert (tmp_path / "b.toy").read_text() == "Dogs/2 run/0\n"
    assert vlparse("annotate", "start", "a.toy", "--output", "refinement")[0] == 0
    assert len(Refinement.open(tmp_path / "refinement")) == 2


def test_a_writer_is_not_given_failures(tmp_path):
    assert write_parses(tmp_path / "a.sink", [Failure("x", "No."), DOGS]) == [
        "x: a .sink file cannot hold a caption that has no parse."
    ]
    assert (tmp_path / "a.sink").read_text() == "Dogs"


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("a.toy", "a.toy", "would replace the input"),
        ("slash.jsonl", "a.toy", "Cannot write these parses as .toy: A token holds a slash."),
        ("bad.toy", "a.toy", "Cannot read bad.toy: "),
        ("a.sink", "a.toy", "The format of .sink files has no `read`"),
        ("a.toy", "a.src", "The format of .src files has no `write`"),
        ("a.toy", "a.xyz", "End it in .jsonl, .conllu, .sink, .src, .toy or, for vlparse.json, .json."),
    ],
)
def test_a_refusal_names_its_cause_and_replaces_nothing(vlparse, tmp_path, source, output, message):
    write_parses(tmp_path / "slash.jsonl", [DOGS, JointParse(tokens=("and/or",), heads=(0,))])
    (tmp_path / "bad.toy").write_text("No slashes"), (tmp_path / "a.sink").write_text("Dogs")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, said = vlparse("export", source, "--output", output)
    assert (status, message in said) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("written", "named"), [("a.jsonl", "a.xyz"), ("a.jsonl", "a"), ("a.conllu", "a.conllx")])
def test_other_suffixes_are_read_without_importing_a_plugin(plugin, vlparse, tmp_path, written, named):
    write_parses(tmp_path / written, [DOGS])
    (tmp_path / written).rename(named)
    assert (vlparse("evaluate", "--pred", named, "--gold", named)[0], plugin in sys.modules) == (0, False)


def test_help_lists_the_formats():
    command = [sys.executable, "-m", "vlparse_core", "import", "--help"]
    assert ".toy" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
