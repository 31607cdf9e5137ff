import shutil
from pathlib import Path

import pytest

from vlparse_core import VlparseError
from vlparse_core.store.job import Job, JobState
from vlparse_core.store.notes import Note, Notes

VERSION_1 = Path(__file__).with_name("version_1")


def test_slices_are_saved_never_overwritten_and_deleted(tmp_path):
    notes = Notes.of(tmp_path / "runs")
    assert (notes.slices(), notes.folder.exists()) == ({}, False)
    notes.save_slice(" it's  '; -- long ", "length=20-60")
    with pytest.raises(VlparseError, match="already"):
        notes.save_slice("it's '; -- long", "words=dog")
    assert Notes.of(tmp_path / "runs").slices() == {"it's '; -- long": "length=20-60"}
    notes.delete_slice("it's '; -- long")
    assert notes.slices() == {}


def test_a_note_belongs_to_its_run_and_its_tags_ignore_case(tmp_path):
    notes = Notes.of(tmp_path)
    notes.save_note("a", "s1", "head of 2", ["Tagger", " tagger", ""], "Hm.")
    assert (notes.on_errors("a"), notes.on_errors("b")) == ({("s1", "head of 2"): Note(("tagger",), "Hm.")}, {})


def test_notes_and_a_job_of_version_1_open_whole(tmp_path):
    notes = Notes(shutil.copytree(VERSION_1 / "notes", tmp_path / "notes"))
    assert notes.slices() == {"long arcs": "where=gold_length%3E%3D8"}
    assert notes.on_errors("mine") == {("dog", "head of 2"): Note(("tagger",), "A remark.")}
    job = Job.open(VERSION_1 / "job")
    assert (job.state, job.script, job.progress) == (
        JobState.DONE,
        "vlparse train data --output=mine",
        ("Training", 2, 3),
    )


def test_a_slices_name_and_a_tag_are_one_in_either_unicode_form(tmp_path):
    notes = Notes(tmp_path / "notes")
    for name in ("cafe\u0301", "café"):
        notes.save_slice(name, "words=cup")
    notes.save_note("run", "1", "error", ["cafe\u0301", "Café"], "")
    assert (len(notes.slices()), notes.on_errors("run")["1", "error"].tags) == (1, ("café",))
