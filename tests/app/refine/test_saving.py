"""The Refine page saves nothing unseen, and loses nothing without a word."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app.test_pages import labelled, said
from vlparse_core.annotation.refinement import answering, edits
from vlparse_core.annotation.refinement.editable import as_editable
from vlparse_core.annotation.refinement.merging import sample_statuses
from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.store.refinement import Refinement

STORED = Path(__file__).parents[2] / "store"


@pytest.fixture
def refinement(tmp_path, dog_parse):
    write_parses(tmp_path / "in.jsonl", [replace(dog_parse, id=name) for name in "abc"])
    return start_refinement(tmp_path / "in.jsonl", tmp_path / "refinements/dogs", 2)[0]


@pytest.fixture
def disputed(refinement):
    """Ann and Bob differ on six points of sample 1: four heads and two tags."""
    first = as_editable(refinement.sample(1))
    second = replace(first, heads=(2, 4, 4, 0, 3, 4, 4), tags=("PDT", "VBN", *first.tags[2:]))
    for name, parse in (("Ann", first), ("Bob", second)):
        answering.save_answer(refinement, 1, name, parse)
    return first, second


def press(app, label):
    return labelled(app.button, label).click().run()


def select(app, token):
    """Selects a word of sample 1, as a click on the picture does."""
    (states,) = app.session_state["edit_states"].values()
    states[1].selected = token
    return app.run()


def test_a_double_click_saves_one_answer_which_can_be_withdrawn(refinement, serving, page, tmp_path):
    with serving(tmp_path) as address:
        page.goto(f"{address}/refine?annotator=Ann&task=Correct")
        expect(page.get_by_text("3 left for you")).to_be_visible()
        page.get_by_role("button", name="Save and go on").click()
        expect(page.get_by_text("2 left for you")).to_be_visible()
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        page.get_by_role("button", name="Save and go on").hover()
        for button in (page.mouse.down, page.mouse.up):  # The second half of a double click, on the next caption.
            button(click_count=2)
        page.get_by_role("button", name="Withdraw your answer to sample 1").click()
        expect(page.get_by_text("3 left for you")).to_be_visible()
    assert refinement.answers() == []


def test_a_late_click_finds_no_button_to_save_the_next_sample_with(refinement, opened):
    app = opened("refine", annotator="Ann", task="Correct")
    before = labelled(app.button, "Save and go on").id
    assert labelled(press(app, "Save and go on").button, "Save and go on").id != before


def test_a_withdrawn_answer_keeps_its_edits_and_may_be_saved_again(refinement, opened):
    app = select(opened("refine", annotator="Ann", task="Correct"), 2)
    press(labelled(app.selectbox, "Tag").set_value("VBN").run(), "Save and go on")
    assert "Unsaved edits" in said(press(app, "Withdraw your answer to sample 1"))
    assert refinement.answers() == []
    press(app, "Save and go on")
    assert [(one.sample, one.parse.tag(2)) for one in refinement.answers()] == [(1, "VBN")]


def test_each_of_six_points_needs_its_own_choice(refinement, disputed, opened):
    app = opened("refine", annotator="Cy", task="Settle")
    press(app, "“on”, head: “dog”")
    assert (labelled(app.button, "Save and go on").disabled, "Points to decide: 5 of 6" in said(app)) == (True, True)
    assert "Points to decide: 6 of 6" in said(press(app, "Undo"))
    for choice in (
        "“on”, head: “dog”",
        "“A”, head: “dog”",
        "“A”, tag: DT",
        "“brown”, tag: VBN",
        "“brown”, head: “dog”",
    ):
        press(app, choice)
    press(labelled(select(app, 6).selectbox, "Head").set_value(3).run(), "Save and go on")
    settled = sample_statuses(refinement)[0].refined
    assert (settled.heads, settled.tags[:2]) == ((3, 3, 4, 0, 3, 3, 4), ("DT", "VBN"))
    assert "Points to decide: 6 of 6" in said(press(app, "Withdraw your settlement of sample 1"))
    assert sample_statuses(refinement)[0].stage == "unsettled"


def test_a_cleared_head_is_saved_only_after_a_warning(refinement, opened):
    app = select(opened("refine", annotator="Ann", task="Correct"), 5)
    press(labelled(app.selectbox, "Head").set_value(None).run(), "Save and go on")
    assert ("no head for “on”" in said(app), refinement.answers()) == (True, [])
    press(app, "Save anyway")
    assert refinement.answer(1, "Ann").parse.heads[4] is None


def test_a_settlement_is_dropped_only_after_a_warning(refinement, disputed, opened):
    answering.save_settlement(refinement, sample_statuses(refinement)[0], "Cy", disputed[1])
    app = select(
        opened("refine", annotator="Ann", task="Correct", number="1").number_input(key="number").set_value(1).run(), 5
    )
    press(labelled(app.selectbox, "Head").set_value(2).run(), "Save and go on")
    assert "drops that settlement" in said(app)
    assert "drops that settlement" not in said(press(app, "Cancel"))
    assert sample_statuses(refinement)[0].stage == "settled"
    refinement.withdraw_answer(1, "Bob")
    assert "that settlement is dropped" in said(press(app, "Withdraw your answer to sample 1"))
    press(press(app, "Save and go on"), "Save anyway")
    assert sample_statuses(refinement)[0].settlement is None


def test_an_answer_from_another_window_is_replaced_only_after_a_warning(refinement, opened):
    app = select(opened("refine", annotator="Ann", task="Correct"), 5)
    labelled(app.selectbox, "Head").set_value(3).run()
    answering.save_answer(refinement, 1, "Ann", other := edits.attach(as_editable(refinement.sample(1)), 1, 2))
    assert "in another window" in said(press(app, "Save and go on"))
    assert refinement.answer(1, "Ann").parse == other


def test_a_withdrawal_raises_an_earlier_folders_version_and_is_stored(tmp_path):
    old = Refinement.open(shutil.copytree(STORED / "version_1/refinement", tmp_path / "old"))
    before = old.answers()
    old.withdraw_answer(2, "first")
    assert json.loads((old.folder / "refinement.json").read_text())["version"] == 5
    assert old.answers() == [one for one in before if (one.sample, one.annotator) != (2, "first")] != before
    stored = Refinement.open(STORED / "version_5/refinement")
    assert ([one.annotator for one in stored.answers()], stored.settlements()) == (["second"], [])
