"""`vlparse export` of a run with planted errors."""

import csv
import shutil
from dataclasses import replace
from zipfile import ZipFile

import pytest

from tests.formats.reading import read_parses
from tests.planted import gold, planted
from vlparse_core.store.notes import Notes
from vlparse_core.store.run import write_run
from vlparse_core.structure import Failure

LONG = "error=wrong head&where=gold_length>=8"


@pytest.fixture
def export(vlparse, planted_runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(planted_runs, "runs")
    return lambda output, *options, run="planted": vlparse("export", f"runs/{run}", "--output", output, *options)


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize(
    ("kind", "suffix", "start"),
    [
        ("svg", "svg", b"<svg"),
        ("png", "png", b"\x89PNG"),
        ("PDF", "pdf", b"%PDF"),
        ("html", "html", b"<!doctype"),
        ("tikz", "tex", b"%"),
        ("dot", "dot", b"digraph"),
    ],
)
def test_a_filter_becomes_a_folder_of_pictures_with_an_index(export, tmp_path, kind, suffix, start):
    assert export("out", "--filter", LONG, "--format", kind, "--gold")[0] == 0
    index = rows(tmp_path / "out/sentences.csv")
    assert [row["File"] for row in index] == [f"00003-shapes-0003-2.{suffix}", f"00010-shapes-0008-4.{suffix}"]
    assert all((tmp_path / "out" / row["File"]).read_bytes().startswith(start) for row in index)


def test_a_saved_slice_becomes_a_zip_a_table_or_parses(export, tmp_path):
    Notes.of(tmp_path / "runs").save_slice("long arcs", LONG)
    for name in ("a.zip", "a.csv", "a.tex", "a.jsonl"):
        assert export(name, "--slice", "long arcs")[0] == 0
    assert len(ZipFile("a.zip").namelist()) == 3
    assert [(row["Sentence"], row["DDA"]) for row in rows(tmp_path / "a.csv")] == [("3", "81.8"), ("10", "94.7")]
    assert (tmp_path / "a.tex").read_text().count(r"shapes-0003\#2") == 1
    assert [one.heads for one in read_parses(tmp_path / "a.jsonl")] == [planted()[2].heads, planted()[9].heads]
    export("gold.conllu", "--slice", "long arcs", "--layer", "gold")
    assert [one.heads for one in read_parses(tmp_path / "gold.conllu")] == [gold()[2].heads, gold()[9].heads]


def test_one_sentence_goes_to_the_file_whose_suffix_names_the_format(export, tmp_path):
    assert export("one.svg", "--sentence", 7, "--panels", "tree")[0] == 0
    svg = (tmp_path / "one.svg").read_text()
    assert ("star → green" in svg, "<image" in svg) == (True, False)


def test_a_moved_photo_and_a_failed_input_are_listed_and_the_rest_is_drawn(export, tmp_path):
    write_run(
        tmp_path / "runs/odd", [replace(planted()[0], image="gone.png"), Failure("b", "Empty."), planted()[2]], None
    )
    assert export("out", "--format", "svg", run="odd")[0] == 3
    assert [(bool(row["File"]), bool(row["Problem"])) for row in rows(tmp_path / "out/sentences.csv")] == [
        (True, True),
        (False, True),
        (True, False),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.pdf"], "holds one picture"),
        (["a.pdf", "--sentence", 301], "no sentence 301"),
        (["a.csv", "--filter", "words=zebra"], "No sentence passes"),
        (["a.csv", "--filter", "flag=unsupported"], "No node of this run has a support"),
        (["a.csv", "--filter", "score=0-0.5"], "No sentence of this run has a score"),
        (["a.csv", "--slice", "gone"], "no slice 'gone'"),
        (["out", "--format", "gif"], "no format 'gif'"),
        (["a.zip", "--panels", "words"], "no panel 'words'"),
        (["runs", "--format", "svg"], "already exists"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(export, tmp_path, arguments, message):
    status, _, error = export(*arguments)
    assert (status, message in " ".join(error.split())) == (1, True)
    assert [one.name for one in tmp_path.iterdir()] == ["runs"]


def test_an_id_is_no_path_and_no_formula(export, tmp_path):
    parse = replace(planted()[0], id="=../../../escaped", tokens=("=1+1", *planted()[0].tokens[1:]))
    write_run(tmp_path / "runs/odd", [parse], None)
    assert export("a/b", "--format", "dot", run="odd")[0] == 0
    assert sorted(path.name for path in (tmp_path / "a").rglob("*")) == ["00001-escaped.dot", "b", "sentences.csv"]
    (row,) = rows(tmp_path / "a/b/sentences.csv")
    assert (row["Id"], row["Caption"][:5]) == ("'=../../../escaped", "'=1+1")
