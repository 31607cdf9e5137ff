"""What every command makes of a file of sentences that is an array, is empty, or has the layout of eval.py."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from vlparse_core.formats.jsonl import to_record
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Failure

EMPTY = [
    *((name, text) for name in ("a.jsonl", "a.json", "a.conllu") for text in ("", "\n \r\n", "\ufeff")),
    ("a.json", "[]"),
    ("a.jsonl", "[\n]\n"),
    ("a.conllu", "# newdoc\n\n# sent_id = 1\n"),
]
AUTHORS = [{"coco_id": 42, "obj": [{"id": 0, "x": 1}], "rel": [], "txt2sg": [{"0": {"type": "OBJ"}}]}] * 2


@pytest.fixture(autouse=True)
def records(tmp_path, monkeypatch, dog_parse):
    """Those of `gold.jsonl`."""
    monkeypatch.chdir(tmp_path)
    records = [to_record(replace(dog_parse, id=name)) for name in "abc"]
    Path("gold.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return records


@pytest.mark.parametrize(("name", "text"), EMPTY)
@pytest.mark.parametrize(
    "command",
    [
        "evaluate --pred {} --gold gold.jsonl --json",
        "evaluate --pred gold.jsonl --gold {}",
        "compare {} gold.jsonl --gold gold.jsonl",
        "compare gold.jsonl {} --gold gold.jsonl",
        "export {} --output out.jsonl",
        "import {} --output out",
        "import gold.jsonl --gold {} --output out",
        "annotate start {} --output out",
        "annotate rewrite {} --output out.jsonl",
    ],
)
def test_an_empty_file_is_refused(vlparse, command, name, text):
    Path(name).write_bytes(text.encode())
    status, output, errors = vlparse(*command.format(name).split())
    assert (status, output, list(Path().glob("out*"))) == (1, "", [])
    assert f"{name} holds no " in errors


def test_a_run_with_no_sentence_is_refused(vlparse):
    write_run(Path("run"), [], None)
    status, _, errors = vlparse("evaluate", "--pred", "run", "--gold", "gold.jsonl")
    assert (status, "run holds no sentence" in errors) == (1, True)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "command",
    [
        "data vlparse vlparse.json --output out",
        "evaluate --pred gold.jsonl --gold vlparse.json",
        "evaluate --pred vlparse.json --gold gold.jsonl",
        "import vlparse.json --output out",
        "export vlparse.json --output out.conllu",
        "annotate start vlparse.json --output out",
        "annotate rewrite vlparse.json",
        "parse --input vlparse.json --output out.jsonl",
    ],
)
def test_the_layout_of_the_authors_script_is_named(vlparse, command, indent):
    Path("vlparse.json").write_text(json.dumps(AUTHORS, indent=indent))
    status, _, errors = vlparse(*command.split())
    assert status == 1
    assert "eval.py reads, a list of {coco_id, obj, rel, txt2sg}" in errors
    assert "maps each photo's id" in errors


@pytest.mark.parametrize("name", ["array.json", "array.jsonl"])
def test_an_indented_array_serves_as_json_lines_do(vlparse, records, name):
    Path(name).write_text(json.dumps(records, indent=2))
    assert vlparse("export", name, "--output", "out.jsonl")[0] == 0
    assert Path("out.jsonl").read_text() == Path("gold.jsonl").read_text()
    assert set(json.loads(vlparse("evaluate", "--pred", name, "--gold", name, "--json")[1]).values()) == {100}
    assert vlparse("import", name, "--gold", name, "--output", "run")[0] == 0
    assert list(map(to_record, Run.open(Path("run")).parses())) == records


def test_a_bad_record_of_an_array_is_named_by_its_line_and_counts_as_wrong(vlparse, records):
    text = json.dumps([records[0], {"id": "b", "tokens": ["A"], "heads": [9]}, records[2]], indent=2)
    Path("array.json").write_text(text)
    status, output, errors = vlparse("evaluate", "--pred", "array.json", "--gold", "gold.jsonl", "--json")
    assert (status, json.loads(output)["dda"]) == (3, pytest.approx(200 / 3))
    line = text.splitlines().index('    "id": "b",')
    assert f"array.json, line {line}: " in errors


def test_gold_in_which_every_sentence_failed_is_refused(vlparse):
    Path("failed.jsonl").write_text(json.dumps(to_record(Failure("a", "No photo."))))
    status, _, errors = vlparse("evaluate", "--pred", "gold.jsonl", "--gold", "failed.jsonl")
    assert (status, "holds no sentence" in errors) == (1, True)
