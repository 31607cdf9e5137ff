"""`vlparse app --demo`, with several visitors."""

import io
import re
import time
from urllib.parse import urlsplit
from urllib.request import urlopen

import numpy as np
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.app.picture import word

NOUNS = ("dog", "horse", "boat", "chair", "bird", "tree", "apple", "clock")


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("work")).joinpath("random.py").write_text("raise SystemExit('A script of mine')")
    return folder


@pytest.fixture(scope="module")
def address(detector, serving, work):
    with serving(work, "--demo") as served:
        yield served


def server_of(address):
    """Its process, and the addresses on which that listens."""
    for process in psutil.Process().children(recursive=True):
        own = [one.laddr for one in process.net_connections() if one.status == psutil.CONN_LISTEN]
        if urlsplit(address).port in (one.port for one in own):
            return process, {one.ip for one in own}
    raise AssertionError("No process listens there.")


def upload(page, name, pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "BMP")
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "image/bmp", "buffer": file.getvalue()})


def describe(page, caption):
    expect(page.get_by_text("The caption is empty")).to_be_visible()
    page.locator("[data-stale=false]").get_by_label("Caption", exact=True).fill(caption)
    page.keyboard.press("Enter")


def comes_to_hold(address, photos):
    """Whether the uploads that Streamlit counts come to this many of 30 kB, before it drops a closed tab's."""
    for _ in range(300):
        with urlopen(f"{address}/_stcore/metrics?families=cache_memory_bytes") as metrics:
            sizes = re.findall(r'"UploadedFileManager".* (\d+)', metrics.read().decode())
        if sum(map(int, sizes)) // 30_000 == photos:
            return True
        time.sleep(0.1)
    return False


def test_it_listens_on_this_machine_alone_and_has_its_model_before_the_first_visitor(address):
    server, addresses = server_of(address)
    assert addresses == {"127.0.0.1"}
    assert any("libtorch" in one.path for one in server.memory_maps())


def test_a_photo_is_let_go_when_it_is_replaced_or_removed_and_at_a_reset(address, page):
    """It comes before the other uploads, which their closed tabs hold for a while."""

    def give(name):
        upload(page, name, np.zeros((100, 100, 3), np.uint8))
        expect(page.get_by_text("The caption is empty")).to_be_visible()
        expect(page.get_by_text(re.compile("^Remove .*bmp"))).to_have_count(0)

    def leave_and_return():
        page.get_by_role("link", name="Runs").click()
        expect(page.get_by_text("Your photos")).to_have_count(0)
        page.get_by_role("link", name="Parse").click()
        expect(page.get_by_text(re.compile("^Remove .*bmp"))).to_be_visible()

    page.goto(f"{address}/parse")
    expect(word(page, "helmet")).to_be_visible()
    for name in ("first.bmp", "second.bmp"):
        give(name)
        assert comes_to_hold(address, 1)
        leave_and_return()
    page.get_by_role("button", name="Remove second.bmp").click()
    expect(word(page, "helmet")).to_be_visible()
    assert comes_to_hold(address, 0)

    give("third.bmp")
    assert comes_to_hold(address, 1)
    page.get_by_role("button", name="Reset the demo").click()
    assert comes_to_hold(address, 0)


def test_it_opens_on_what_if_writes_no_upload_to_disk_and_resets(address, page, work):
    page.goto(address)
    expect(word(page, "helmet")).to_be_visible()
    expect(page.get_by_text("Make a wish")).to_be_visible()
    assert urlsplit(page.url).path == "/parse"

    server, _ = server_of(address)
    before = server.io_counters().write_chars  # Sockets are written to by other calls, which this leaves out.
    upload(page, "mine.bmp", np.zeros((1000, 1000, 3), np.uint8))
    describe(page, "A secret.")
    expect(word(page, "secret")).to_be_visible()
    assert server.io_counters().write_chars - before < 1_000_000  # The photo has 3 MB.

    page.get_by_role("button", name="Reset the demo").click()
    expect(word(page, "helmet")).to_be_visible()
    expect(page.get_by_text("Make a wish")).to_be_visible()
    expect(page.get_by_text("mine.bmp")).to_have_count(0)
    assert [path.name for path in work.iterdir()] == ["random.py"]


def test_eight_browsers_at_once_each_see_their_own_photo_and_caption(address, new_page):
    pages = [new_page(900, 600) for _ in NOUNS]
    for page in pages:
        page.goto(f"{address}/parse", wait_until="commit")
    for number, page in enumerate(pages):  # Each photo has a name and a width of its own.
        expect(word(page, "helmet")).to_be_visible()
        upload(page, f"{NOUNS[number]}.bmp", np.full((40, 20 + 4 * number, 3), 200, np.uint8))
    for noun, page in zip(NOUNS, pages, strict=True):
        describe(page, f"My {noun}")
    for number, (noun, page) in enumerate(zip(NOUNS, pages, strict=True)):
        expect(word(page, noun)).to_be_visible()
        expect(page.locator(".mark.word")).to_have_count(2)
        expect(page.get_by_text(".bmp")).to_have_text([f"{noun}.bmp"])
        width, height = (float(page.locator(".view image").get_attribute(side)) for side in ("width", "height"))
        assert 40 * width / height == pytest.approx(20 + 4 * number, abs=0.1)
