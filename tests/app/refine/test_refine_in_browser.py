"""The Refine page in Chromium."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.store.run import write_run

PHOTO = (600, 400)


@pytest.fixture
def sample(dog_parse):
    """ "A brown dog sits on grass ." """
    return replace(dog_parse, image="sample:coffee")


def start(folder, sample, annotators):
    write_parses(folder / "parses.jsonl", [sample])
    return start_refinement(folder / "parses.jsonl", folder / "refinements/dogs", annotators)[0]


class Annotator:
    def __init__(self, page, address, name, task):
        self.page = page
        page.goto(f"{address}/refine")
        expect(page.get_by_text("Worked examples")).to_be_visible()
        page.get_by_label("Your name").fill(name)
        page.keyboard.press("Enter")
        self.sees("When you have read this, choose")
        self.turn_to(task)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()
        self.wait()

    def sees_mark(self, kind, label, count=1):
        expect(self.page.locator(f'.mark.{kind}[aria-label^="{label}"]')).to_have_count(count)
        self.wait()

    def wait(self):
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    def turn_to(self, task):
        self.page.get_by_role("radio", name=task).click()
        expect(self.page.get_by_text("Worked examples")).to_have_count(0)
        self.wait()

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def word(self, text):
        return self.page.locator(f'.mark.word[aria-label^="{text} "]')

    def select(self, text):
        self.word(text).click()
        self.sees_mark("selected", text)

    def attach(self, child, head):
        self.word(child).drag_to(self.word(head), steps=4)
        self.sees_mark("arc", f"{head} → {child}")

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option).click()

    def drag_on_photo(self, *pixels):
        frame = self.page.locator(".view image").bounding_box()
        for (x, y), button in zip(pixels, (self.page.mouse.down, self.page.mouse.up), strict=True):
            scale = frame["width"] / PHOTO[0]
            self.page.mouse.move(frame["x"] + x * scale, frame["y"] + y * scale, steps=4)
            button()

    def save(self):
        self.press("Save and go on")
        expect(self.page.get_by_text("Saved", exact=True)).to_be_visible()
        self.wait()

    def download(self):
        self.turn_to("Results")
        with self.page.expect_download() as download:
            self.press("Download the gold")
        return json.loads(download.value.path().read_text())


def test_two_annotators_disagree_and_a_third_settles_it(tmp_path, sample, serving, new_page, vlparse):
    refinement = start(tmp_path, sample, annotators=2)
    with serving(tmp_path) as address:
        first, second = (Annotator(new_page(), address, name, "Correct") for name in ("first", "second"))
        second.attach("on", "dog")
        first.save()
        second.save()
        first.turn_to("Settle")
        first.sees("No disagreement waits for you")
    assert vlparse("annotate", "merge", refinement.folder, "--output", tmp_path / "gold.jsonl")[0] == 1

    with serving(tmp_path) as address:  # The first server was killed.
        third = Annotator(new_page(), address, "third", "Settle")
        third.sees("“on”, head: “sits”")
        third.sees("“on”, head: “dog”")
        third.press("Side with second")
        third.sees_mark("arc", "dog → on")
        third.save()
        downloaded = third.download()

    assert downloaded["heads"] == [3, 3, 4, 0, 3, 5, 4]  # The sample, and the first annotator, had "on" under 4.
    assert vlparse("annotate", "merge", refinement.folder, "--output", tmp_path / "gold.jsonl")[0] == 0
    assert json.loads((tmp_path / "gold.jsonl").read_text()) == downloaded


def test_one_person_starts_from_a_run_and_makes_every_kind_of_edit(tmp_path, sample, serving, page):
    write_run(tmp_path / "runs/mine", [sample], None)
    with serving(tmp_path) as address:
        page.goto(f"{address}/refine")
        page.get_by_label("Annotators for each sample", exact=True).fill("1")
        page.get_by_role("button", name="Start refining").click()
        expect(page.get_by_text("Worked examples")).to_be_visible()
        alone = Annotator(page, address, "alone", "Correct")

        alone.attach("sits", "grass")
        alone.press("Save and go on")
        alone.sees("The heads form a cycle")
        alone.press("Undo")
        alone.sees_mark("arc", "grass → sits", count=0)
        expect(page.get_by_text("Not saved.")).to_have_count(0)

        alone.select("dog")
        alone.drag_on_photo((200, 120), (400, 300))
        alone.sees("Unsaved edits")
        alone.drag_on_photo((300, 200), (355, 220))
        alone.sees_mark("box", "dog · box 25")

        alone.select("brown")
        page.get_by_role("radio", name="none").click()
        alone.sees_mark("node", "attribute: brown", count=0)

        alone.select("on")
        alone.press("✕")
        alone.sees_mark("node", "relationship", count=0)
        page.get_by_role("radio", name="relationship").click()
        alone.sees("Subject → object")
        alone.press("Save and go on")
        alone.sees("is aligned to no relationship node")
        alone.choose("New subject", "grass")
        alone.choose("New object", "dog")
        alone.sees_mark("node", "relationship: grass → on → dog")
        alone.save()

        page.reload()
        alone.sees_mark("node", "relationship: grass → on → dog")
        gold = alone.download()

    dog, grass = pytest.approx([255, 140, 455, 320], abs=3), [0, 40, 100, 100]
    assert gold["heads"] == list(sample.heads)
    assert {node["label"] for node in gold["scene_graph"]} == {"dog", "on", "grass"}
    assert (gold["alignments"][2]["boxes"], gold["alignments"][4]["boxes"]) == ([dog], [grass, dog])
