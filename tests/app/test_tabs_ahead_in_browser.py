"""The dashboard's tabs, which are drawn out of sight before they are chosen."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.test_stepping_in_browser import Line
from tests.app.test_workbench_in_browser import click_mark

PLOTS = ".js-plotly-plot:has(.hm, .barlayer .point):visible"


def drawn_ahead(page, url):
    page.goto(url)
    expect(page.locator(PLOTS).first).to_be_visible()
    expect(page.locator("[data-to-draw], [data-drawing]")).to_have_count(0, timeout=60_000)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def choose(page, tab):
    page.get_by_role("radio", name=tab).click()


def test_a_tab_shows_before_the_server_hears_of_it_and_the_others_are_out_of_reach(address, page):
    line = Line(page)
    drawn_ahead(page, f"{address}/errors?run=planted")
    expect(page.get_by_test_id("stMain").get_by_role("button", name="Export")).to_have_count(4)
    line.hold()
    choose(page, "Confusions")
    expect(page.locator(PLOTS)).to_have_count(2)
    expect(page.get_by_text("Recall by arc length")).to_be_hidden()
    line.release()
    expect(page).to_have_url(re.compile("tab=Confusions"))
    click_mark(page, page.locator(".scatterlayer .point:visible").first)
    expect(page.locator(".card mark")).to_have_text(["sits", "sits"])
    page.go_back()
    expect(page.locator(".hm")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("Recall by arc length")).to_be_visible()
    expect(page.locator(".hm")).to_be_hidden()


def test_all_tabs_of_the_built_in_run_share_the_page_and_only_one_is_read_out(address, page):
    drawn_ahead(page, f"{address}/errors?run=built-in+samples")
    expect(page.locator(".st-key-tab-Support .barlayer .point").first).to_be_attached()
    expect(page.get_by_test_id("stException")).to_have_count(0)
    expect(page.locator("[class*=st-key-tab-]:not(.st-key-tab-Arcs) :visible")).to_have_count(0)


def test_a_tab_that_was_drawn_ahead_has_its_plots_at_their_full_width(address, page):
    drawn_ahead(page, f"{address}/errors?run=planted")
    plot = page.locator(".st-key-tab-Confidence .js-plotly-plot").first
    ahead = float(plot.locator(".main-svg").first.get_attribute("width"))
    choose(page, "Confidence")
    expect(plot).to_be_visible()
    assert 300 < ahead == pytest.approx(plot.bounding_box()["width"], abs=2)


def test_the_keyboard_chooses_a_tab(address, page):
    drawn_ahead(page, f"{address}/errors?run=planted")
    page.get_by_role("radio", name="Confusions").press("Space")
    expect(page.locator(".hm")).to_be_visible()
    expect(page).to_have_url(re.compile("tab=Confusions"))


def test_slices_are_scored_only_when_they_are_chosen(address, page):
    drawn_ahead(page, f"{address}/errors?run=planted")
    expect(plot := page.locator(".st-key-tab-Slices .js-plotly-plot")).to_have_count(0)
    choose(page, "Slices")
    expect(plot).to_be_visible()


def test_a_tab_that_was_drawn_ahead_follows_the_sidebar(address, page):
    drawn_ahead(page, f"{address}/errors?run=planted")
    page.locator(".st-key-against input").click()
    page.get_by_role("option", name="perfect").click()
    page.keyboard.press("Escape")
    expect(page.locator(".legendtext:visible", has_text="perfect").first).to_be_visible()
    choose(page, "Alignments")
    expect(page.locator(".st-key-tab-Alignments .legendtext", has_text="perfect").first).to_be_visible()
