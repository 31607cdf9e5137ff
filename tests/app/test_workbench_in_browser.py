"""From a number to its sentences to the reason, in Chromium, on planted errors."""

import re
from itertools import combinations
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.app.picture import lit, place, word
from tests.planted import planted
from vlparse_core.formats.jsonl import to_line
from vlparse_core.structure import Box


def click_mark(page, mark):
    """Plotly finds the mark by where the pointer has been."""
    expect(mark).to_be_attached()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    spot = place(mark)
    page.mouse.move(x := (spot.x1 + spot.x2) / 2, y := (spot.y1 + spot.y2) / 2)
    expect(page.locator(".hoverlayer .hovertext")).to_be_visible()
    page.mouse.click(x, y)


def saved(page, label, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=label, exact=True).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_the_built_in_runs_scores_stand_in_one_row(address, page):
    page.goto(f"{address}/errors?run=sample:label-free")
    expect(figures := page.get_by_test_id("stMetricValue")).to_have_count(12)
    tops = "all => new Set(all.map(one => one.getBoundingClientRect().top)).size"
    expect(page.locator(".barlayer .point").first).to_be_attached()
    assert figures.evaluate_all(tops) == 1


def test_no_legend_covers_a_curve(address, page):
    page.goto(f"{address}/runs?run=built-in+samples")
    expect(plots := page.locator(".js-plotly-plot:has(.legend):has(.scatterlayer .point)")).to_have_count(3)
    for plot in plots.all():
        assert place(plot.locator(".legend")).y2 <= place(plot.locator(".scatterlayer")).y1


def test_a_bar_leads_to_its_sentences_a_card_to_the_reason_and_the_url_to_both(address, new_page):
    page = new_page()
    page.goto(f"{address}/errors?run=planted")
    click_mark(page, page.locator(".barlayer .point").nth(8))
    expect(page.get_by_text("2 of 300 sentences")).to_be_visible()
    expect(page.locator(".card mark")).to_have_text(["triangle", "sits"])
    page.locator(".card").nth(1).click()
    expect(page.locator(".st-key-reasons")).to_contain_text("“sits” hangs from “square”, but belongs under “placed”")
    expect(page.locator(".mark.missed")).to_have_count(1)
    expect(page).to_have_url(re.compile("sentence=10"))

    other = new_page()
    other.goto(page.url)
    expect(other.locator(".st-key-reasons")).to_contain_text("“sits” hangs from “square”")
    expect(other.get_by_text("2 of 2", exact=True)).to_be_visible()
    other.get_by_role("button", name="Back").hover()  # Its key works once it is drawn.
    other.keyboard.press("ArrowLeft")
    expect(other.locator(".st-key-reasons")).to_contain_text("“triangle” hangs from the root")

    page.go_back()
    expect(page.locator(".card")).to_have_count(2)
    page.go_back()
    expect(page.get_by_text("Recall by arc length")).to_be_visible()
    expect(page).to_have_url(re.compile("/errors.*run=planted"))


def test_a_cell_of_a_heat_map_leads_to_its_sentences(address, page):
    page.goto(f"{address}/errors?run=planted&tab=Confusions")
    click_mark(page, page.locator(".scatterlayer .point").first)
    expect(page.locator(".card mark")).to_have_text(["sits", "sits"])


def test_a_comparison_lists_the_disagreements_and_draws_both_parses(address, page):
    page.goto(f"{address}/compare?run=planted&versus=perfect")
    expect(page.get_by_text("They disagree anywhere: 8 of 300 sentences")).to_be_visible()
    expect(page.get_by_role("row", name="DDA").first).to_contain_text("+0.1")  # Five of 4,067 heads.
    table = page.get_by_test_id("stDataFrame")
    expect(table.locator("canvas").first).to_be_visible()
    table.click(position={"x": 300, "y": 35 * 2.5}, delay=100)
    expect(page.locator('.mark.arc[aria-label*="→ sits"]')).to_have_count(2)
    word(page, "sits").hover()
    assert {"circle → sits", "surrounded → sits"} <= lit(page, "arc")


def test_a_picture_a_filter_and_a_chart_are_exported(address, new_page, tmp_path):
    page = new_page()
    page.goto(f"{address}/?run=planted&error=wrong+head&gold=true&sentence=7")
    page.get_by_role("button", name="Export").click()
    assert "circle → green" in saved(page, "Save this picture as SVG", tmp_path).read_text()
    assert len(ZipFile(saved(page, "Save all 4 as a zip", tmp_path)).namelist()) == 5
    assert len(saved(page, "Table as CSV", tmp_path).read_text().splitlines()) == 5
    page.get_by_text("HTML", exact=True).click()
    alone = new_page()
    alone.goto(saved(page, "Save this picture as HTML", tmp_path).as_uri())
    word(alone, "orange").hover()
    assert lit(alone, "box") == {"star"}

    page.goto(f"{address}/errors?run=planted")
    page.locator(".st-key-export-Recall-by-arc-length").get_by_role("button").click()
    assert float(PdfReader(saved(page, "PDF for a column", tmp_path)).pages[0].mediabox.width) == pytest.approx(
        219, abs=2
    )
    assert r"planted & 8+ & 98.28" in saved(page, "LaTeX", tmp_path).read_text()  # 114 of 116.


def test_both_other_views_of_the_graph_draw_and_a_click_shows_candidates(address, page):
    page.goto(f"{address}/?run=planted&sentence=7&top=2")
    word(page, "star").click()
    expect(page.locator(".ranks[display=inline] text")).to_have_text(["1: 0.90", "2: 0.05"])
    page.goto(f"{address}/?run=planted&sentence=7&graph=Graphviz")
    expect(page.get_by_test_id("stGraphVizChart").locator(".node")).to_have_count(6)
    page.goto(f"{address}/?run=planted&sentence=7&graph=draggable")
    expect(page.frame_locator("iframe").locator("canvas")).to_be_visible()


def test_uploaded_predictions_become_a_run_though_the_page_is_reloaded(address, page):
    page.goto(f"{address}/runs?do=Import")
    page.get_by_label("Run's name").fill("theirs")
    file = {"name": "p.jsonl", "mimeType": "text/plain", "buffer": to_line(planted()[6]).encode()}
    page.locator("input[type=file]").nth(1).set_input_files(file)
    expect(page.get_by_text("p.jsonl")).to_be_visible()
    page.get_by_role("button", name="Import the predictions").click()
    expect(page.get_by_text("Import the run theirs")).to_be_visible()
    page.reload()
    page.get_by_test_id("stSidebar").get_by_role("button", name="Explore").click()
    expect(word(page, "star")).to_be_visible()
    expect(page).to_have_url(re.compile("run=theirs"))


def test_posteriors_asks_nothing_of_another_server_and_toolbars_fit_a_small_window(address, new_page):
    page = new_page(1280, 720)
    for route, shown in (("posteriors", ".hm"), ("", ".mark.word")):
        page.goto(f"{address}/{route}?run=planted&sentence=17")
        expect(page.locator(shown).first).to_be_visible()
        buttons = [place(one) for one in page.locator(".st-key-toolbar button:visible").all()]
        assert all(one.overlap(Box(270, 60, 1280, 110)) == pytest.approx(one.area) for one in buttons)
        assert max(one.overlap(other) / one.area for one, other in combinations(buttons, 2)) < 0.05
