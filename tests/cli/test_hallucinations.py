"""The commands of `docs/hallucinations.md`, as they stand there."""

import csv
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from tests.supported import supported, with_support
from vlparse_core.formats.jsonl import read_pairs
from vlparse_core.store.run import write_run

PAGE = (Path(__file__).parents[2] / "docs/hallucinations.md").read_text(encoding="utf-8")
PREDICT, *EXPORTS = (shlex.split(line) for line in re.findall(r"^vlparse (.*)", PAGE, re.MULTILINE))


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := Path(PREDICT[1])).write_text(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])
    return read_pairs(path)


def exported(vlparse):
    """The rows of each table that the guide exports."""
    assert [vlparse(*command)[0] for command in EXPORTS] == [0, 0]
    return [list(csv.DictReader(Path(command[-1]).read_text().splitlines())) for command in EXPORTS]


def test_the_guide_lists_the_captions_with_unsupported_nodes(vlparse, pairs):
    parses = [
        with_support(supported(), {3: 0.9, 5: 0.9, 6: 0.9}, id=pairs[0].id),
        replace(supported(), id=pairs[1].id),
        with_support(supported(), {3: 0.9, 6: 0.9}, id="miscoloured"),
    ]
    write_run(Path(PREDICT[-1]), parses, None)
    every, objects = exported(vlparse)
    assert ([row["Id"] for row in every], [row["Id"] for row in objects]) == (["invented", "miscoloured"], ["invented"])
    assert [objects[0][name] for name in ("Score", "Support")] == ["1.25e-09", "0.03"]
    assert [row["Unsupported"] for row in every] == ["dogs near bus; red bus; bus", "red bus"]


@pytest.mark.slow
def test_the_shipped_model_finds_the_guides_invented_bus(vlparse, pairs):
    assert vlparse(*PREDICT)[0] == 0
    ((row,), objects) = exported(vlparse)
    assert (row["Id"], "bus" in row["Unsupported"].split("; "), len(objects)) == (pairs[1].id, True, 1)
