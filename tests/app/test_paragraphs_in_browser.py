"""A paragraph of 224 tokens and 91 nodes in Chromium, a sentence at a time."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.app.picture import lit, place, word
from tests.paragraph import paragraph
from vlparse_core.annotation.refinement import edits
from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.render.figures import FigureFormat, figure
from vlparse_core.render.view import View
from vlparse_core.store.run import write_run
from vlparse_core.structure import Box, JointParse

PARSE = paragraph(7)


@pytest.fixture(scope="module")
def address(serving, tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    write_run(work / "runs/other", [replace(PARSE, heads=edits.attach(PARSE, 30, 29).heads)], None)
    unstopped = JointParse(tokens=("dogs", "run", "cats", "sit"), heads=(2, 0, 4, 0), sentences=((1, 2), (3, 4)))
    write_run(work / "runs/unstopped", [unstopped], None)
    write_run(work / "runs/long", [PARSE], None)
    start_refinement(work / "runs/long", work / "refinements/long", 1)
    with serving(work) as served:
        yield served


def test_explore_steps_through_the_sentences_without_the_server(address, page):
    sent = []
    page.on("websocket", lambda connection: connection.on("framesent", lambda frame: sent.append(frame)))
    page.goto(f"{address}/?run=long")
    expect(word(page, "glove")).to_be_visible()
    expect(page.get_by_role("button", name="Export")).to_be_visible()
    sent.clear()

    page.get_by_role("button", name="Next sentence").click()
    word(page, "She").hover()
    assert (lit(page, "node"), lit(page, "box")) == ({"object: woman"}, {"woman"})
    assert page.locator(".text .lit").all_inner_texts() == ["woman", "She", "her"]
    for selector in (".paragraph", ".view svg", ".status"):
        shown = place(page.locator(selector))
        assert shown.overlap(Box(0, 0, 1440, 900)) == pytest.approx(shown.area)
    assert place(word(page, "She").locator("text").first).height >= 14

    page.keyboard.press("ArrowDown")
    expect(word(page, "red")).to_be_visible()
    page.locator(".sentence").nth(7).click()
    expect(page.locator(".place")).to_have_text("8 of 28")
    page.get_by_role("button", name="Whole graph").click()
    expect(page.locator(".mark.node")).to_have_count(91)
    assert sent == []


def test_what_if_takes_a_runs_own_sentences(address, page):
    page.goto(f"{address}/?run=unstopped")
    page.get_by_role("button", name="What if").click()
    expect(page.get_by_text("Make a wish")).to_be_visible()
    expect(page.locator(".place")).to_have_text("1 of 2")


def test_compare_opens_at_the_sentence_that_differs(address, page):
    page.goto(f"{address}/compare?run=long&versus=other&part=Sentence")
    expect(page.locator(".place")).to_have_text("4 of 28")
    expect(page.locator(".view")).to_contain_text("negated: rocket without wings")


def test_refine_edits_a_later_sentence_and_stays_there(address, page):
    page.goto(f"{address}/refine?refinement=long&annotator=Ann&task=Correct")
    page.locator(".sentence").nth(3).click()
    word(page, "behind").drag_to(word(page, "wings"))
    expect(page.locator('.arc[aria-label^="wings → behind"]')).to_be_attached()
    page.get_by_text("Negated", exact=True).click()
    expect(page.locator(".mark.node", has_text="not behind")).to_be_visible()


def test_the_exported_page_steps_too(page, tmp_path):
    (file := tmp_path / "paragraph.html").write_bytes(figure(PARSE, None, View(), FigureFormat.HTML))
    page.goto(file.as_uri())
    page.get_by_role("button", name="Previous sentence").click()
    expect(word(page, "rocket")).to_be_visible()
