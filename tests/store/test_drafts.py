"""Commands that are killed, or that fill the disk."""

import json
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import pytest

from vlparse_core.formats.conll import write_conll
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.store.dataset import DATASET, Dataset
from vlparse_core.store.run import RUN, Run, write_run


@pytest.fixture(params=["predict", "import", "data"])
def command(request, tmp_path, vlparse, dog_parse):
    """Writes `work/out` from two sentences that it is given a name for. It has done so once, with `old`."""

    def run(name):
        parses = [replace(dog_parse, id=f"{name}{number}") for number in (1, 2)]
        write_parses(tmp_path / "in.jsonl", parses)
        write_conll(tmp_path / "in.conllu", parses)
        arguments = {
            "predict": ["predict", tmp_path / "in.conllu", "--gold", tmp_path / "in.jsonl"],
            "import": ["import", tmp_path / "in.jsonl", "--gold", tmp_path / "in.conllu"],
            "data": ["data", "conllu", tmp_path / "in.conllu", "--split", "dev"],
        }
        return lambda: vlparse(*arguments[request.param], "--output", tmp_path / "work/out")

    assert run("old")()[0] == 0
    (tmp_path / "work/out/mine.txt").write_text("my own")
    return run("new")


def ids_in(folder):
    """Of the captions and then of the gold."""
    if DATASET.holds(folder):
        return [one.id for read in (Dataset.pairs, Dataset.gold) for one in read(Dataset.open(folder), "dev")]
    return [one.id for read in (Run.parses, Run.gold) for one in read(Run.open(folder))]


OLD, NEW = ["old1", "old2"] * 2, ["new1", "new2"] * 2


@contextmanager
def every_state(folder, copies):
    """Copies the folder whenever it has changed. A copy is what a kill at that moment would leave."""
    states, last = [], None

    def look(frame, event, _):
        nonlocal last
        is_writer = frame.f_globals.get("__name__", "").startswith(("vlparse_core.store", "shutil"))
        if event.endswith("return") and (
            is_writer or frame.f_code.co_name in ("rename", "mkdir", "write_text", "open")
        ):
            was, last = last, {path: path.stat().st_size for path in folder.rglob("*")}
            if was != last:
                states.append(shutil.copytree(folder, copies / str(len(states))))

    sys.setprofile(look)
    try:
        yield states
    finally:
        sys.setprofile(None)


def test_a_kill_at_any_moment_leaves_the_old_result_or_the_new_one_whole(command, tmp_path):
    with every_state(tmp_path / "work", tmp_path / "copies") as states:
        assert command()[0] == 0
    assert len(states) > 8
    assert any((state / "out/.vlparse-incoming").exists() for state in states)  # While the files move in.
    found = []
    for state in states:
        assert [*RUN.find(state), *DATASET.find(state)] == [state / "out"]
        assert (state / "out/mine.txt").read_text() == "my own"
        found.append(ids_in(state / "out"))
    assert found == [OLD] * found.count(OLD) + [NEW] * found.count(NEW)
    assert (found[0], found[-1]) == (OLD, NEW)


@contextmanager
def disk_with_room_for(size):
    """The system refuses to write a file past this size, whichever library asks."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def test_a_full_disk_is_reported_and_leaves_the_old_result_alone(command, tmp_path):
    for room in (0, 200, 1100):
        with disk_with_room_for(room):
            status, _, said = command()
        assert (status, "File too large" in said) == (1, True)
        assert ([path.name for path in (tmp_path / "work").iterdir()], ids_in(tmp_path / "work/out")) == (["out"], OLD)
        assert list((tmp_path / "work/out").glob(".*")) == []


def test_the_next_writer_clears_away_a_killed_ones_draft_and_leaves_a_living_ones(tmp_path, dog_parse):
    script = "import sys, pathlib; from vlparse_core.store.drafts import writing_folder\n"
    script += "with writing_folder(pathlib.Path(sys.argv[1])) as draft: print(draft.name, flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "run"], **pipes) as writer:
        draft = tmp_path / writer.stdout.readline().strip()
        write_run(tmp_path / "run", [dog_parse], None)
        assert sorted(tmp_path.iterdir()) == [draft, tmp_path / "run"]
        writer.kill()
    write_run(tmp_path / "run", [dog_parse], None, note="again")
    assert list(tmp_path.iterdir()) == [tmp_path / "run"]
    assert json.loads((tmp_path / "run/run.json").read_bytes())["note"] == "again"


def test_a_picture_export_into_an_empty_folder_can_be_run_again_after_a_kill(tmp_path, dog_parse, vlparse, monkeypatch):
    write_run(tmp_path / "run", [replace(dog_parse, id=name) for name in "abc"], None)
    (tmp_path / "work/out").mkdir(parents=True)
    with every_state(tmp_path / "work", tmp_path / "copies") as states:
        assert vlparse("export", tmp_path / "run", "--format", "dot", "--output", tmp_path / "work/out")[0] == 0
    whole = {path.name: path.read_bytes() for path in (tmp_path / "work/out").iterdir()}
    assert len(whole) == 4
    monkeypatch.setattr("psutil.pid_exists", lambda process: False)
    statuses = []
    for state in states:
        statuses.append(vlparse("export", tmp_path / "run", "--format", "dot", "--output", state / "out")[0])
        assert {path.name: path.read_bytes() for path in (state / "out").glob("[!.]*")} == whole
        assert not list((state / "out").glob(".vlparse.*"))
    assert statuses.count(0) > 4  # The others had finished, but for moving their files in.


def test_a_folder_that_an_earlier_release_was_killed_in_swapping_is_put_in_its_place(tmp_path, dog_parse):
    for name, suffix in (("new", ""), ("old", ".old")):
        write_run(tmp_path / f".run.abc-1-0123abcd{suffix}", [replace(dog_parse, id=name)], None)
    assert Run.open(tmp_path / "run").parses()[0].id == "new"


def test_writers_at_once_leave_one_of_their_results_whole(tmp_path, dog_parse):
    def write(number):
        parse = replace(dog_parse, id=str(number))
        write_run(tmp_path / "run", [parse], [parse] if number % 2 else None, note=str(number))

    for start in range(0, 40, 8):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(write, range(start, start + 8)))
        run = Run.open(tmp_path / "run")
        gold = [one.id for one in run.gold()] if run.has_gold else []
        assert (run.parses()[0].id, gold) == (run.note, [run.note] * (int(run.note) % 2))
        assert [*tmp_path.glob(".*"), *tmp_path.glob("run/.*")] == []
