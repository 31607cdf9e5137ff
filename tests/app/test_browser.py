"""`vlparse app` in Chromium."""

import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.app.picture import lit, place, word
from vlparse_core.store.run import write_run
from vlparse_core.structure import Box


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("work") / "runs"


@pytest.fixture(scope="module")
def address(runs, serving):
    with serving(runs.parent) as served:
        yield served


def test_a_links_run_holds_across_pages_and_a_missing_one_is_named(address, page, runs, dog_parse, request):
    write_run(runs / "newest", [dog_parse], None)
    request.addfinalizer(lambda: shutil.rmtree(runs))
    page.goto(f"{address}/?run=built-in+samples&sentence=4")
    expect(word(page, "bench")).to_be_visible()
    page.get_by_role("link", name="Errors").click()
    expect(page.locator(".xtick").first).to_have_text("root43")
    page.get_by_role("link", name="Explore").click()
    expect(word(page, "bench")).to_be_visible()
    page.goto(f"{address}/?run=gone")
    expect(page.get_by_text("There is no run 'gone'")).to_be_visible()


def test_the_built_in_run_lights_partners_without_the_server(address, page):
    traffic = []
    page.on("request", lambda request: traffic.append(request.url))
    page.on("websocket", lambda connection: connection.on("framesent", lambda _: traffic.append(address)))
    page.goto(address)
    expect(word(page, "helmet")).to_be_visible()
    page.wait_for_load_state("networkidle")
    assert all(url.startswith((address, "data:", "blob:")) for url in traffic)
    traffic.clear()

    page.locator(".mark.node", has_text="holds").hover()
    assert (lit(page, "word"), lit(page, "box")) == ({"woman", "holds", "helmet"}, {"woman", "helmet"})
    assert lit(page, "arc") == {"holds → woman", "holds → helmet"}

    arc = place(page.locator('.arc[aria-label^="helmet → black"] .stroke'))
    page.mouse.move((arc.x1 + arc.x2) / 2, arc.y1 + 1)
    assert (lit(page, "word"), lit(page, "box")) == ({"black", "helmet"}, {"helmet"})

    page.locator(".mark.box", has_text="flag").click()
    page.mouse.move(700, 5)
    assert (lit(page, "word"), lit(page, "node")) == ({"flag"}, {"object: flag"})
    page.keyboard.press("Escape")
    assert lit(page, "word") == set()
    assert traffic == []


def test_twenty_words_fit_the_window_and_no_text_covers_another(address, page):
    page.goto(f"{address}/?sentence=3")
    expect(page.locator(".mark.word")).to_have_count(21)
    for selector in (".view svg", ".status"):
        shown = place(page.locator(selector))
        assert shown.overlap(Box(0, 0, 1440, 900)) == pytest.approx(shown.area)
    texts = [place(text) for text in page.locator(".view text:visible").all()]
    assert not any(one.overlap(other) for one, other in combinations(texts, 2))
    assert place(word(page, "woman").locator("text").first).height >= 14


def test_the_arrow_keys_step_and_errors_draws_its_bars(address, page):
    page.goto(address)
    expect(word(page, "helmet")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(word(page, "astronaut")).to_be_visible()
    page.goto(f"{address}/errors")
    expect(page.locator(".xtick").first).to_have_text("root43")
