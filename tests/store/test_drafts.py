"""Commands that are killed, or that fill the disk."""

import json
import resource
import shutil
import subprocess
import sys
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
    assert any(not (state / "out").exists() for state in states)  # Between the two renames.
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
