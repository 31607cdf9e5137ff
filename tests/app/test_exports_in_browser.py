"""What Export saves is what the page shows, and the command under it writes the same file."""

import shlex
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.app.picture import word
from tests.app.test_workbench_in_browser import saved
from vlparse_core.store.notes import Notes

SLICE = "prepositions that follow the object of a verb"


@pytest.fixture(scope="module")
def address(serving, tmp_path_factory):
    Notes.of((work := tmp_path_factory.mktemp("work")) / "runs").save_slice(SLICE, "tags=IN")
    with serving(work) as served:
        yield served


def candidates_in(file):
    groups = ElementTree.parse(file).iterfind(".//*[@class='ranks']")
    return [group.get("data-of") for group in groups if group.get("display") != "none"]


def test_a_picture_has_the_candidates_of_the_word_that_was_clicked(address, page, tmp_path, vlparse):
    page.goto(address)
    word(page, "helmet").click()
    page.get_by_role("button", name="Export").click()
    file = saved(page, "Save this picture as SVG", tmp_path)
    assert candidates_in(file) == ["word-11"]
    expect(page.locator(".word.pinned")).to_have_count(1)
    assert vlparse("export", "sample:default", "--sentence", 1, "--word", 11, "--output", tmp_path / "own.svg")[0] == 0
    assert (tmp_path / "own.svg").read_bytes() == file.read_bytes()

    page.keyboard.press("Escape")
    expect(page.get_by_text("From a terminal")).to_be_hidden()
    word(page, "helmet").click()
    page.get_by_role("button", name="Export").click()
    assert candidates_in(saved(page, "Save this picture as SVG", tmp_path)) == []


def test_the_command_writes_the_same_zip(address, page, tmp_path, vlparse, monkeypatch):
    shown = {"words": "tripod", "sort": "longest", "order": "second", "nodes": "no attributes", "gold": "true"}
    page.goto(f"{address}/?{urlencode(shown)}")
    expect(word(page, "tripod")).to_be_visible()
    page.get_by_role("button", name="Export").click()
    file = saved(page, "Save all 3 as a zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    from_app = file.rename("app.zip").read_bytes()
    assert vlparse(*shlex.split(page.locator("code", has_text="vlparse export").inner_text())[1:])[0] == 0
    assert file.read_bytes() == from_app


def test_a_slices_name_is_not_cut(address, page):
    page.goto(address)
    page.get_by_text("Slices", exact=True).click()
    expect(name := page.get_by_role("button", name=SLICE, exact=True)).to_be_visible()
    assert name.evaluate("one => [...one.querySelectorAll('*')].every((part) => part.scrollWidth <= one.clientWidth)")
