"""The picture's script on a parse with support, instances and a score, in the page that is exported."""

from dataclasses import replace
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.app.picture import lit, place, word
from tests.doubted import doubted
from tests.paragraph import paragraph
from vlparse_core.formats.photo import read_photo
from vlparse_core.render.linked_view import marks_of, slides
from vlparse_core.render.view import View

PIXELS = read_photo("sample:astronaut")


def open_picture(page, parse, **view):
    """Shows the parse, and returns a function that shows another in its place, as a page of the app would."""
    html = slides(marks_of(parse, View(**view)), PIXELS).html()
    page.set_content(html.replace("\nshow({ data", "\n(window.show = show)({ data"))
    expect(page.locator(".status")).to_contain_text("Point at")

    def show(other, **view):
        data = slides(marks_of(other, View(**view)), PIXELS).data()
        page.evaluate("data => show({ data, parentElement: document })", data)

    return show


def test_a_plurals_members_light_together_and_an_absent_object_lights_no_box(page):
    open_picture(page, doubted())
    page.locator('.mark.box[aria-label^="eyes ·"] .halo').last.hover()
    assert (page.locator(".box.lit .stroke").count(), lit(page, "word")) == (2, {"eyes"})
    for text, boxes in (("bus", set()), ("red", set()), ("near", {"woman"})):
        word(page, text).hover()
        assert lit(page, "box") == boxes
    expect(page.locator(".status")).to_contain_text("unsupported, support 0.05")


@pytest.mark.parametrize("parse", [doubted(), replace(paragraph(), score=0.21)])
def test_a_late_score_leaves_a_kept_word_lit_and_another_parse_does_not(page, parse):
    show = open_picture(page, parse)
    show(replace(parse, score=None), awaits_score=True)
    word(page, "helmet").click()
    page.mouse.move(0, 0)
    expect(page.locator(".score")).to_contain_text("score …")
    show(parse)
    expect(page.locator(".score")).to_contain_text("score 0.21")
    assert lit(page, "box") == {"helmet"}
    show(parse, marked=[2])
    assert (lit(page, "box"), page.locator(".view .marked").count()) == (set(), 1)


def test_no_note_or_cost_covers_another_text(page):
    open_picture(page, doubted())
    texts = [place(text) for text in page.locator(".view text:visible").all()]
    assert not any(one.overlap(other) for one, other in combinations(texts, 2))
