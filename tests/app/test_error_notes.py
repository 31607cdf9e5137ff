"""Tags and remarks stay with their errors, whoever writes beside them and whatever becomes of their run."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from tests.app.test_pages import labelled, said
from vlparse_core.annotation.giving_gold import give_gold
from vlparse_core.annotation.gold_sources import GoldSource
from vlparse_core.api.tidying import Project
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.store.notes import Note, Notes
from vlparse_core.store.run import RUN, write_run

STORED = Path(__file__).parents[1] / "store"


def hung(parse, head, **fields):
    """The parse with “brown” under another head."""
    return replace(parse, heads=(3, head, *parse.heads[2:]), **fields)


@pytest.fixture
def mine(runs, dog_parse):
    write_run(runs / "mine", [hung(dog_parse, 4)], [dog_parse])
    return runs / "mine"


@pytest.fixture
def sample(opened):
    return lambda run="mine": opened("explore", run=run).segmented_control(key="view").set_value("Sample").run()


def note(app):
    assert not app.exception
    return labelled(app.multiselect, "Error's tags").value, labelled(app.text_input, "Remark").value


def tag(app, *tags):
    return labelled(app.multiselect, "Error's tags").set_value(list(tags)).run()


def remark(app, text):
    return labelled(app.text_input, "Remark").set_value(text).run()


def test_two_browsers_on_one_error_erase_nothing(mine, sample):
    first, second = sample(), sample()
    tag(first, "tagger")
    assert note(remark(second, "Odd.")) == (["tagger"], "Odd.")
    tag(second, "tagger", "detector")
    assert note(remark(first, "Rare.")) == (["tagger", "detector"], "Odd. / Rare.")
    tag(second, "detector")
    assert note(tag(first, "tagger", "detector", "gold is wrong")) == (["detector", "gold is wrong"], "Odd. / Rare.")


def test_first_notes_that_are_written_at_once_all_hold(mine, runs):
    def write(number):
        notes = Notes.of(runs)
        notes.change_note(notes.claim("mine", mine), ("dog", "head of 2"), Note(), Note((str(number),)))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    assert sorted(Notes.of(runs).on_errors("mine")["dog", "head of 2"].tags) == list("012345")


def test_a_tag_passes_to_no_other_error_and_returns_with_its_own(mine, sample, dog_parse):
    tag(sample(), "tagger")
    cat = replace(dog_parse, tokens=("A", "brown", "cat", *dog_parse.tokens[3:]))
    for parse, gold in ((hung(dog_parse, 6), dog_parse), (hung(cat, 4), cat), (hung(dog_parse, 4), hung(dog_parse, 6))):
        write_run(mine, [parse], [gold])
        assert note(app := sample()) == ([], "")
        assert app.dataframe[-1].value.to_numpy().tolist() == [["dog", "head of 2", "tagger", ""]]
    shutil.rmtree(mine)
    write_run(mine, [cat, hung(dog_parse, 4, id="renumbered")], [cat, replace(dog_parse, id="renumbered")])
    assert note(sample()) == (["tagger"], "")


def test_tags_follow_a_run_that_is_replaced_and_moved_and_not_its_name(mine, sample, dog_parse):
    tag(sample(), "tagger")
    write_run(mine, [hung(dog_parse, 4, score=0.5)], [dog_parse])
    mine.rename(mine.with_name("old"))
    write_run(mine, [hung(dog_parse, 4)], [dog_parse])
    assert note(tag(sample(), "detector")) == (["detector"], "")
    assert note(sample("old")) == (["tagger"], "")


def test_a_twin_sentence_has_a_note_of_its_own(mine, sample, dog_parse):
    twins = [replace(dog_parse, id=None)] * 2
    write_run(mine, [hung(one, 4) for one in twins], twins)
    assert "Tagged: 1 of 2" in said(tag(sample(), "tagger"))


def test_notes_of_version_1_open_whole_and_then_stay_with_their_errors(mine, runs, sample, dog_parse):
    shutil.copytree(STORED / "version_1/notes", runs / ".notes")
    assert note(sample()) == (["tagger"], "A remark.")
    assert json.loads((runs / ".notes/notes.json").read_text())["version"] == 2
    assert Notes.of(runs).slices() == {"long arcs": "where=gold_length%3E%3D8"}
    moved = mine.rename(mine.with_name("moved"))
    assert note(sample("moved")) == (["tagger"], "A remark.")
    write_run(moved, [hung(dog_parse, 6)], [dog_parse])
    assert note(sample("moved")) == ([], "")


@pytest.mark.parametrize("command", ["gold", "import"])
def test_a_command_pins_notes_of_version_1_before_it_changes_their_run(mine, runs, sample, dog_parse, vlparse, command):
    shutil.copytree(STORED / "version_1/notes", runs / ".notes")
    write_parses(other := runs.parent / "other.jsonl", [hung(dog_parse, 6)])
    write_parses(gold := runs.parent / "gold.jsonl", [dog_parse])
    arguments = (mine, "--from", other) if command == "gold" else (other, "--gold", gold, "--output", mine)
    assert (vlparse(command, *arguments)[0], note(sample())) == (0, ([], ""))


def test_notes_of_version_1_whose_run_was_renamed_can_be_taken_over(mine, runs, sample):
    shutil.copytree(STORED / "version_1/notes", runs / ".notes")
    mine.rename(mine.with_name("moved"))
    app = labelled(sample("moved").button, "This run was “mine”: take its notes").click().run()
    assert note(app) == (["tagger"], "A remark.")


def test_the_app_renames_a_run_with_its_notes_and_removes_it_with_its_earlier_gold(mine, runs, sample, dog_parse):
    shutil.copytree(STORED / "version_1/notes", runs / ".notes")
    project = Project(runs.parent / "data", runs.parent / "models", runs, runs.parent / "refinements")
    project.rename(RUN, mine, "moved")
    give_gold(runs / "moved", GoldSource("other gold", [replace(dog_parse, lemmas=dog_parse.tokens)]))
    assert note(sample("moved")) == (["tagger"], "A remark.")
    assert project.removal(RUN, runs / "moved").losses == ["Its earlier gold goes too."]
    project.remove(RUN, runs / "moved")
    assert not (runs / "moved").exists()


def test_stored_notes_of_version_2_find_their_error(mine, runs, sample):
    shutil.copytree(STORED / "version_2/notes", runs / ".notes")
    assert note(sample()) == (["tagger"], "A remark.")
