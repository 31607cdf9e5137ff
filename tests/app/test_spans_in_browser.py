"""The linked view of brackets in the app."""

from dataclasses import replace

from playwright.sync_api import expect

from tests.app.picture import lit, place
from tests.app.test_workbench_in_browser import saved
from tests.planted import gold
from tests.render.made_up import GOLD
from tests.render.test_spans import BOXED
from vlparse_core.store.run import write_run


def test_a_span_lights_its_words_and_its_box_fits_the_window_and_saves_as_a_forest(serving, page, tmp_path):
    write_run(tmp_path / "runs" / "spans", [replace(BOXED, image=gold()[6].image)], [GOLD])
    with serving(tmp_path) as address:
        page.goto(f"{address}/?run=spans&gold=true")
        expect(page.locator(".mark.span")).to_have_count(8)
        page.locator('[data-name="span-1-4"] .halo').hover(position={"x": 20, "y": 8})
        expect(page.locator(".status")).to_have_text("A large orange star · right · the gold's NP")
        assert (lit(page, "word"), lit(page, "box")) == ({"A", "large", "orange", "star"}, {"star"})
        assert place(page.locator(".status")).y2 <= 900
        page.get_by_role("button", name="Export").click()
        page.get_by_text("forest", exact=True).click()
        assert "orange, dashed" in saved(page, "Save this picture as forest", tmp_path).read_text()
