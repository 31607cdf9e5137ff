"""A run's index, on the first twelve planted sentences. Here no run is too small for one, and a batch has five."""

import json
import os
import shutil

import pytest

from tests.in_memory import picked
from tests.planted import CAUSES, WRONG_HEADS, gold, perfect, places, planted
from vlparse_core.analysis import exporting, indexing
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.indexing import index_run
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.evaluation import batches
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.store.predictions import synthetic_runs
from vlparse_core.store.run import Run, write_run


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Its gold is in the opposite order."""
    monkeypatch.setattr(indexing, "SMALL", 0)
    monkeypatch.setattr(batches, "SENTENCES_A_BATCH", 5)
    monkeypatch.setattr("vlparse_core.store.run._ROWS_A_GROUP", 2)
    monkeypatch.setattr("vlparse_core.store.run._GROUPS_A_READ", 2)
    write_run(tmp_path / "run", planted()[:12], gold()[:12][::-1])
    return tmp_path / "run"


def wrong(folder, error="wrong head", lender=None):
    opened = OpenRun.of(Run.open(folder), lender and Run.open(lender))
    return places(picked(opened.analysis, Filter(error=(error,))))


def forbid_indexing(monkeypatch):
    monkeypatch.setattr(indexing, "analysis_rows", lambda _: pytest.fail("The run was read again."))
    monkeypatch.setattr(indexing.Dashboard, "of", lambda *_: pytest.fail("The figures were worked out again."))


def test_a_copied_index_answers_filters_and_dashboards(run, monkeypatch):
    index_run(run)
    forbid_indexing(monkeypatch)
    copy = shutil.copytree(run, run.with_name("copy"), copy_function=shutil.copy)
    assert {cause: wrong(copy, cause) for cause in CAUSES} == {cause: {place} for cause, place in CAUSES.items()}
    opened = OpenRun.of(Run.open(copy))
    words = sum(token.isalpha() for parse in gold()[:12] for token in parse.tokens)
    assert (opened.dashboard.scores.rates["dda"].right, opened.dashboard.scores.rates["dda"].count) == (
        words - 5,
        words,
    )
    longest = opened.dashboard.plots["recall both"].marks[-1]
    assert places(picked(opened.analysis, longest.filter)) == {(3, 2), (10, 14)}
    read = [(one.parse, one.gold) for one in opened.sentences([11, 0, 7, 0, 4])]
    assert read == [(planted()[number], gold()[number]) for number in (11, 0, 7, 0, 4)]


def test_an_index_of_other_parses_is_not_used(run):
    assert wrong(run) == WRONG_HEADS
    write_run(other := run.with_name("other"), perfect()[:12], None)
    was = (run / "parses.parquet").stat()
    shutil.copy(other / "parses.parquet", run)
    os.utime(run / "parses.parquet", ns=(was.st_atime_ns, was.st_mtime_ns))
    assert wrong(run) == set()


@pytest.mark.parametrize(
    ("name", "content"), [("words.arc.arrow", ""), ("index.json", "{"), ("index.json", '{"version": 99}')]
)
def test_an_index_that_is_damaged_or_of_another_version_is_made_again(run, name, content):
    index_run(run)
    (run / ".index/own" / name).write_text(content)
    (killed := run / ".index/.own.12345678").mkdir()
    assert (wrong(run), killed.exists()) == (WRONG_HEADS, False)


def test_each_lent_gold_has_an_index_of_its_own(run):
    write_run(bare := run.with_name("bare"), planted()[:12], None)
    write_run(itself := run.with_name("itself"), [], planted()[:12])
    assert [wrong(bare, lender=lender) for lender in (run, itself, None)] == [WRONG_HEADS, set(), set()]


def test_a_run_opens_though_its_index_cannot_be_written(run):
    (run / ".index").write_text("A file is in the way.")
    index_run(run)
    assert wrong(run) == WRONG_HEADS


def test_a_built_in_run_is_left_as_it_is():
    index_run(folder := synthetic_runs()["sample:synthetic-shipped"])
    assert wrong(folder)
    assert sorted(path.name for path in folder.iterdir()) == ["gold.parquet", "parses.parquet", "run.json"]


def test_import_leaves_an_index_that_evaluate_and_export_read(run, vlparse, monkeypatch):
    monkeypatch.chdir(run.parent)
    write_parses(run.with_name("p.jsonl"), planted()[6:7])
    write_parses(run.with_name("g.jsonl"), gold()[6:8])
    vlparse("import", "p.jsonl", "--gold", "g.jsonl", "--output", "theirs")
    monkeypatch.setattr(batches.Pairing, "of", lambda *_: pytest.fail("The run was read again."))
    monkeypatch.setattr(exporting, "_ROWS_AT_ONCE", 1)
    assert (
        json.loads(vlparse("evaluate", "--pred", "theirs", "--json", "--intervals")[1])["intervals"]["dda"]["right"]
        == 7
    )
    vlparse("export", "theirs", "--output", "table.csv")
    assert [line.split(",")[0] for line in run.with_name("table.csv").read_text().splitlines()] == [
        "Sentence",
        "1",
        "2",
    ]
