"""Runs of brackets and of triples in Errors, Explore and Compare."""

import pytest
from playwright.sync_api import expect

from tests import bracketed
from tests.app.test_workbench_in_browser import click_mark
from vlparse_core.store.run import write_run


@pytest.fixture
def written(runs):
    write_run(runs / "spans", bracketed.predicted_brackets(), bracketed.gold_brackets())
    write_run(runs / "trees", bracketed.implying_trees(), bracketed.gold_brackets())
    write_run(runs / "triples", bracketed.predicted_triples(), bracketed.gold_triples())
    write_run(runs / "right triples", bracketed.gold_triples(), None)
    return runs


def text_of(app):
    return " ".join(one.value for one in (*app.markdown, *app.caption)).replace("\\", "")


@pytest.mark.parametrize(
    ("run", "tab", "tiles"),
    [("spans", "Brackets", ["84.1%", "76.9%"]), ("triples", "Tuples", ["87.5%", "50.0%"])],
)
def test_errors_opens_on_what_the_run_predicts(written, opened, run, tab, tiles):
    app = opened("errors", run=run)
    assert [one.value for one in app.metric] == tiles and app.session_state.tab == tab
    assert len(app.get("plotly_chart")) == 4 and not app.info


@pytest.mark.parametrize("view", ["Sentence", "Sample"])
def test_explore_says_why_a_tuple_is_wrong(written, opened, view):
    app = opened("explore", run="triples")
    app.session_state.view = view
    assert not app.multiselect(key="error").set_value(["missed tuple"]).run().exception
    assert "The gold has the relationship (man, ride, horse), and the run reverses it." in text_of(app)


def test_compare_sets_trees_beside_brackets_and_triples_beside_triples(written, opened):
    app = opened("compare", run="trees", versus="spans")
    assert "Self-F1" in text_of(app) and app.dataframe[-1].value["Brackets"].tolist() == [3, 2]
    assert opened("compare", run="triples", versus="right triples").dataframe[-1].value["Tuples"].tolist() == [2]


def test_imported_runs_can_be_taken_as_seeds(written, opened):
    app = opened("compare", run="spans", part="Seeds")
    app.multiselect(key="as seeds").set_value(["spans", "trees"]).run()
    assert "Self-F1 is" in text_of(app) and not app.exception


def test_the_recall_of_pp_leads_to_a_missed_span(written, serving, page):
    with serving(written.parent) as address:
        page.goto(f"{address}/errors?run=spans")
        plot = page.locator(".js-plotly-plot").first
        expect(plot.locator(".xtick").nth(1)).to_contain_text("PP")
        click_mark(page, plot.locator(".scatterlayer .point").nth(1))  # With no recall, its bar has no height.
        expect(page.locator(".card").first.locator("mark")).to_have_text(["on", "mats"])
        page.locator(".card").first.click()
        expect(page.locator(".st-key-reasons")).to_contain_text("Missed span. The gold has the PP “on mats”")
        expect(marked := page.locator(".mark.span:has(.marked)")).to_contain_text(["PP"])
        expect(marked.locator(".stroke[stroke-dasharray]")).to_have_count(1)  # As a missed span is drawn.
