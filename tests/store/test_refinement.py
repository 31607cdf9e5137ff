"""A refinement folder loses nothing that was saved."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from vlparse_core.annotation.refinement.merging import merged_gold, sample_statuses
from vlparse_core.errors import VlparseError
from vlparse_core.store.refinement import REFINEMENT, Refinement, write_refinement
from vlparse_core.structure import Box


@pytest.fixture
def refinement(tmp_path, dog_parse):
    folder = tmp_path / "odd ?#% name"
    write_refinement(folder, [replace(dog_parse, id=None)] * 20, 2, tmp_path / "source")
    return Refinement.open(folder)


def test_version_1_opens_whole(tmp_path):
    refinement = Refinement.open(shutil.copytree(Path(__file__).parent / "version_1/refinement", tmp_path / "copy"))
    samples = sample_statuses(refinement)
    assert [standing.stage for standing in samples] == ["settled", "agreed", "too few answers"]
    assert (refinement.names(), refinement.left_out()) == (["first", "fourth", "second", "third"], {"fourth"})
    gold = merged_gold(refinement, samples)
    assert (gold[1].heads, gold[2].alignment(3).boxes) == ((2, 0, 2), (Box(11, 10, 50, 50),))
    refinement.set_left_out("fourth", False)
    assert sample_statuses(refinement)[2].stage == "agreed"


def test_a_newer_version_and_a_damaged_database_are_named(refinement):
    manifest, database = REFINEMENT.files_in(refinement.folder)
    database.write_bytes(b"words" * 100)
    with pytest.raises(VlparseError, match=r"refinement\.sqlite"):
        refinement.answers()
    manifest.write_text('{"version": 6}')
    with pytest.raises(VlparseError, match="Upgrade vlparse"):
        Refinement.open(refinement.folder)


def test_an_earlier_answer_stays_and_the_database_refuses_to_change_it(refinement, dog_parse):
    later = replace(dog_parse, heads=(None,) * 7)
    for parse in (dog_parse, later):
        refinement.add_answer(1, "first", parse)
    assert [answer.parse for answer in refinement.answers()] == [later]
    with closing(sqlite3.connect(refinement.folder / "refinement.sqlite")) as database:
        for change in ("DELETE FROM {0}", "UPDATE {0} SET sample = 2", "REPLACE INTO {0} SELECT * FROM {0}"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                database.execute(change.format("answers"))
        assert database.execute("SELECT count(*) FROM answers").fetchone() == (2,)


def test_people_who_save_at_once_lose_nothing(refinement, dog_parse):
    saves = [(sample, name) for sample in range(1, 21) for name in ("a", "b'; --", "ç")]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda save: refinement.add_answer(*save, dog_parse), saves))
    assert sorted((answer.sample, answer.annotator) for answer in refinement.answers()) == saves


def test_a_writer_that_is_killed_mid_save_leaves_every_earlier_save(refinement, dog_parse):
    refinement.add_answer(1, "first", dog_parse)
    script = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA cache_size = 1")  # So that half of the save reaches the file.
database.execute("INSERT INTO answers (annotator, sample, parse) VALUES ('first', 1, ?)", ["half" * 100_000])
print(flush=True)
input()
"""
    size = (refinement.folder / "refinement.sqlite").stat().st_size
    command = [sys.executable, "-c", script, (refinement.folder / "refinement.sqlite")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        writer.kill()
    assert (refinement.folder / "refinement.sqlite").stat().st_size > size
    assert [answer.parse for answer in refinement.answers()] == [dog_parse]


@pytest.mark.parametrize("name", [" ", "x" * 41])
def test_a_name_that_is_empty_or_too_long_is_refused(refinement, dog_parse, name):
    with pytest.raises(VlparseError, match="1 to 40 characters"):
        refinement.add_answer(1, name, dog_parse)
