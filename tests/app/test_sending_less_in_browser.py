"""What a browser is spared: closed filters, and a second drawing of each plot."""

import re

from playwright.sync_api import expect

from tests.app.test_stepping_in_browser import at_rest, expect_sentence, visit


def test_further_filters_come_when_they_are_opened_or_set_and_hold_when_closed(address, page):
    visit(page, f"{address}/?run=planted")
    expect(where := page.locator(".st-key-where input")).to_have_count(0)
    page.get_by_text("More filters").click()
    where.fill("arc=reversed")
    where.press("Enter")
    expect(page).to_have_url(re.compile("where=arc"))
    expect(page.get_by_text("1 set under More filters")).to_be_visible()
    expect(where).to_be_visible()
    page.get_by_text("More filters", exact=True).click()
    expect(where).to_be_hidden()
    at_rest(page)
    expect(page.get_by_text("of 300")).to_have_count(0)
    page.get_by_role("button", name="Clear the filter").click()
    expect_sentence(page, 1, "1 of 300")
    expect(page).not_to_have_url(re.compile("where"))
    page.go_back()
    expect(where).to_have_value("arc=reversed")


def test_each_plot_of_a_tab_is_drawn_once_and_its_downloads_come_with_their_menu(address, page):
    page.goto(f"{address}/errors?run=planted&tab=Confusions")
    page.evaluate(
        """async () => {
          while (!window.Plotly) await new Promise((resolve) => setTimeout(resolve, 10));
          const react = Plotly.react;
          window.drawings = new Set();
          Plotly.react = async (plot, figure) => {
            await react(plot, figure);
            if (plot.matches(".st-key-tab-Arcs :has(.barlayer .point)")) drawings.add(plot.calcdata);
          };
        }"""
    )
    page.get_by_role("radio", name="Arcs").click()
    expect(page.locator(".js-plotly-plot:has(.barlayer .point):visible")).to_have_count(4)
    page.locator(".st-key-export-Recall-by-arc-length").get_by_role("button").click()
    expect(page.get_by_role("button", name="PDF for a column")).to_be_visible()
    assert page.evaluate("drawings.size") == 4
