"""Stepping in the browser, and what Back and Forward bring back."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app.test_workbench_in_browser import click_mark
from tests.planted import gold, planted
from vlparse_core.store.run import write_run
from vlparse_core.structure import Failure


@pytest.fixture(scope="module")
def address(planted_runs, serving, tmp_path_factory):
    runs = shutil.copytree(planted_runs, tmp_path_factory.mktemp("work") / "runs")
    write_run(runs / "gaps", [planted()[0], Failure("b", "The caption is empty."), *planted()[2:5]], None)
    with serving(runs.parent) as served:
        yield served


class Line:
    """A page's connection to the app, on which what the browser says can be held back."""

    def __init__(self, page):
        self.held = None
        page.route_web_socket(re.compile("stream"), self._connect)

    def _connect(self, socket):
        self.server = socket.connect_to_server()
        socket.on_message(lambda said: self.server.send(said) if self.held is None else self.held.append(said))

    def hold(self):
        self.held = []

    def release(self):
        held, self.held = self.held, None
        for said in held:
            self.server.send(said)


def at_rest(page):
    page.wait_for_function(
        """() => window.vlparseChannel && !("ahead" in document.body.dataset)
        && document.querySelector('[data-test-script-state="notRunning"]')""",
        timeout=90_000,
    )


def visit(page, url):
    page.goto(url)
    for drawn in (".st-key-step-next button", ".view > *"):  # Their scripts may load after the server has finished.
        expect(page.locator(drawn).first).to_be_visible()
    at_rest(page)


def press(page, key, times=1):
    for _ in range(times):
        page.keyboard.press(key)


def expect_sentence(page, number, counter):
    expect(page).to_have_url(re.compile(rf"sentence={number}\b"))
    expect(page.get_by_role("spinbutton", name="Sentence")).to_have_value(str(number))
    expect(page.locator(".st-key-toolbar").get_by_test_id("stCaptionContainer")).to_have_text(
        counter, use_inner_text=True
    )
    expect(page.get_by_role("img", name=" ".join(gold()[number - 1].tokens))).to_be_visible()


def test_a_step_is_drawn_with_its_texts_before_the_server_hears_of_it(address, page):
    line = Line(page)
    visit(page, f"{address}/?run=planted&error=wrong+head&gold=true&sentence=7")
    expect(others := page.get_by_text("Other errors in this sentence")).to_be_visible()
    line.hold()
    page.get_by_role("button", name="Next").click()
    expect_sentence(page, 10, "4 of 4")
    expect(others).to_be_hidden()
    parts = [page.locator(f".st-key-{key}") for key in ("reasons", "foot")]
    ahead = [(part.inner_text(), part.bounding_box()) for part in parts]
    assert "“sits” hangs from “square”" in ahead[0][0] and f"Id: {gold()[9].id}." in ahead[1][0]
    line.release()
    at_rest(page)
    assert [(part.inner_text(), part.bounding_box()) for part in parts] == ahead
    page.go_back()
    expect_sentence(page, 7, "3 of 4")
    page.go_forward()
    expect_sentence(page, 10, "4 of 4")


def test_a_hundred_presses_move_a_hundred_sentences_past_what_was_sent_and_round_the_end(address, page):
    line = Line(page)
    visit(page, f"{address}/?run=planted&sentence=250")
    line.hold()
    press(page, "ArrowRight", 30)
    line.release()
    press(page, "ArrowRight", 70)
    expect_sentence(page, 50, "50 of 300")
    press(page, "ArrowLeft", 51)
    at_rest(page)
    expect_sentence(page, 299, "299 of 300")


def test_what_is_clicked_straight_after_a_step_belongs_to_the_new_sentence(address, page):
    line = Line(page)
    visit(page, f"{address}/?run=planted&sentence=6")
    page.get_by_role("button", name="Export").click()
    (save := page.get_by_role("button", name="Save this picture as SVG")).hover()
    line.hold()
    press(page, "ArrowRight")
    with page.expect_download() as download:
        save.click()
        line.release()
    assert download.value.suggested_filename == "planted-7.svg"
    assert "star → green" in Path(download.value.path()).read_text()
    page.keyboard.press("Escape")

    line.hold()  # The rerun for the switch carries the number from before the step.
    press(page, "ArrowRight")
    page.get_by_text("Gold", exact=True).click()
    line.release()
    expect(page.locator(".st-key-foot")).to_contain_text("The gold finds no error in it.")
    expect_sentence(page, 8, "8 of 300")

    line.hold()
    press(page, "ArrowRight")
    page.get_by_role("button", name="Posteriors").click()
    line.release()
    expect(page).to_have_url(re.compile(r"/posteriors.*sentence=9\b"))
    expect(page.locator(".hm").first).to_be_visible()
    press(page, "ArrowRight", 20)
    expect(page).to_have_url(re.compile(r"/posteriors.*sentence=29\b"))


def test_arrows_leave_a_field_alone_and_a_typed_number_or_an_unparsed_input_loses_no_step(address, page):
    visit(page, f"{address}/?run=gaps")
    page.get_by_role("textbox", name="Words").press("ArrowRight")
    page.get_by_role("button", name="Next").press("Enter")
    expect(page.get_by_text("The caption is empty.")).to_be_visible()
    expect(page.locator(".mark.word")).to_have_count(0)
    press(page, "ArrowRight", 2)
    expect_sentence(page, 4, "4 of 5")
    at_rest(page)
    for number in (2, 3):
        page.get_by_role("spinbutton", name="Sentence").fill(str(number))
        press(page, "Enter")
        expect(page.get_by_text(f"{number} of 5")).to_be_visible()


def test_no_press_is_lost_in_a_gallery_and_back_returns_to_the_page(address, page):
    visit(page, f"{address}/?run=planted&view=Gallery&sentence=2")
    press(page, "ArrowRight", 30)  # There are 25 pages.
    page.locator(".card", has_text="No. 61 ").click()
    expect_sentence(page, 61, "61 of 300")
    at_rest(page)
    page.go_back()
    expect(page.locator(".card").first).to_contain_text("No. 61 ")


def test_compare_steps_in_the_browser_and_back_returns_to_a_sentence_that_was_filtered_out(address, page):
    line = Line(page)
    visit(page, f"{address}/compare?run=planted&versus=perfect&part=Sentence&sentence=3")
    line.hold()
    press(page, "ArrowRight")
    expect_sentence(page, 4, "4 of 8")
    line.release()
    at_rest(page)
    page.locator(".st-key-differ input").click()
    page.get_by_role("option", name="in heads").click()
    expect_sentence(page, 2, "1 of 4")
    page.go_back()
    expect_sentence(page, 4, "4 of 8")
    visit(page, f"{address}/compare?run=planted&versus=perfect&part=Sentence&differ=in+heads&sentence=20")
    expect_sentence(page, 20, "not in the filter")
    press(page, "ArrowLeft")
    expect_sentence(page, 2, "1 of 4")


def test_back_from_a_bar_keeps_the_side_and_a_missing_run_is_named(address, page):
    page.goto(f"{address}/errors?run=planted&against=gone&against=perfect&tab=Phrases")
    expect(page.get_by_text("There is no run 'gone'")).to_be_visible()
    page.get_by_role("radio", name="Arcs").click()
    page.locator(".st-key-side").get_by_text("left").click()
    expect(title := page.get_by_text(re.compile("Recall by arc length.*left"))).to_be_visible()
    click_mark(page, page.locator(".barlayer .point").nth(1))
    expect(page.locator(".card").first).to_be_visible()
    page.go_back()
    expect(title).to_be_visible()
    expect(page.locator(".st-key-against")).to_contain_text("perfect")


def test_back_keeps_a_setting_that_both_pages_have(address, page):
    page.goto(f"{address}/?run=planted&agreement=true")
    expect(switch := page.get_by_role("switch", name="Agreement with")).to_be_checked()
    page.get_by_role("link", name="Errors").click()
    expect(page).to_have_url(re.compile("/errors.*run=planted"))
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    page.go_back()
    expect(page).to_have_url(re.compile(r"\d/\?.*agreement=true"))
    page.get_by_text("Agreement with").first.click()
    expect(switch).not_to_be_checked()
    expect(page).not_to_have_url(re.compile("agreement"))


def test_a_filter_reruns_the_view_with_all_that_follows_from_it_and_its_slides_come_later(address, page):
    line = Line(page)
    visit(page, f"{address}/?run=planted")
    page.locator(".st-key-error input").click()
    page.get_by_role("option", name="wrong head").click()
    page.get_by_text("Point at a word").click()  # The open list hides the page from its roles.
    expect_sentence(page, 2, "1 of 4")
    expect(page).to_have_url(re.compile("gold=true"))
    page.wait_for_function("window.vlparseChannel.data.slides.length")
    line.hold()
    page.get_by_role("button", name="Next").click()
    expect_sentence(page, 3, "2 of 4")
    expect(page.locator(".st-key-reasons")).to_contain_text("“triangle” hangs from the root", use_inner_text=True)
    line.release()
    page.get_by_text("Slices").click()
    expect(page.get_by_role("button", name="Save the slice")).to_be_enabled()
    page.get_by_role("button", name="Clear the filter").click()
    expect_sentence(page, 1, "1 of 300")
    expect(page.get_by_role("button", name="Save the slice")).to_be_disabled()
