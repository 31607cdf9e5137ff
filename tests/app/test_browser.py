"""`vlparse app` in Chromium."""

import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.app.picture import lit, place, word
from vlparse_core.formats.photo import photo_path
from vlparse_core.store.run import write_run
from vlparse_core.structure import Box


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("work") / "runs"


@pytest.fixture(scope="module")
def address(runs, serving):
    with serving(runs.parent) as served:
        yield served


def upload_coffee(page, address, caption):
    page.goto(f"{address}/parse")
    page.locator("input[type=file]").set_input_files(photo_path("sample:coffee"))
    expect(page.get_by_text("The caption is empty")).to_be_visible()
    fresh = page.locator("[data-stale=false]")  # The sample's field lingers a moment.
    fresh.get_by_label("Caption", exact=True).fill(caption)
    page.keyboard.press("Enter")


def test_an_uploaded_photo_and_a_typed_caption_light_a_words_box(detector, address, page):
    upload_coffee(page, address, "A spoon lies beside a cup.")
    expect(word(page, "spoon")).to_be_visible()

    word(page, "spoon").hover()
    assert lit(page, "box") == {"spoon"}
    photo, box = place(page.locator(".view image")), place(page.locator(".box.lit .stroke"))
    corner = (photo.x1, photo.y1) * 2
    in_pixels = Box(*((edge - origin) * 600 / photo.width for edge, origin in zip(box, corner, strict=True)))
    assert in_pixels.iou(Box(322, 65, 428, 328)) > 0.5


def test_the_upload_and_its_caption_outlast_another_page(detector, address, page):
    upload_coffee(page, address, "A saucer.")
    expect(word(page, "saucer")).to_be_visible()
    page.get_by_role("link", name="Errors").click()
    expect(page.get_by_text("Recall by arc length")).to_be_visible()
    page.get_by_role("link", name="Parse").click()
    expect(word(page, "saucer")).to_be_visible()
    page.get_by_role("button", name="Remove coffee.png").click()
    expect(word(page, "helmet")).to_be_visible()


def test_a_links_run_holds_across_pages_and_a_missing_one_is_named(address, page, runs, dog_parse, request):
    write_run(runs / "newest", [dog_parse], None)
    request.addfinalizer(lambda: shutil.rmtree(runs))
    page.goto(f"{address}/?run=built-in+samples&sentence=4")
    expect(word(page, "bench")).to_be_visible()
    page.get_by_role("link", name="Errors").click()
    expect(page.locator(".xtick").first).to_have_text("root18")
    page.get_by_role("link", name="Explore").click()
    expect(word(page, "bench")).to_be_visible()
    page.goto(f"{address}/?run=gone")
    expect(page.get_by_text("There is no run 'gone'")).to_be_visible()


def test_a_file_that_is_no_photo_is_named(address, page):
    page.goto(f"{address}/parse")
    page.locator("input[type=file]").set_input_files({"name": "*a*.jpg", "mimeType": "image/jpeg", "buffer": b"words"})
    expect(page.get_by_text("*a*.jpg: This file is not a photo")).to_be_visible()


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
    expect(page.locator(".xtick").first).to_have_text("root18")
