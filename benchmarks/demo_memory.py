"""The demo's memory over many uploads: `python -m benchmarks.demo_memory [HABIT]... [--uploads N]`.

Each habit has a server of its own, which Chromium gives different photos of 12 megapixels, each with a caption.
"""

import os
from collections.abc import Iterator
from enum import StrEnum
from itertools import cycle, product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import cv2
import numpy as np
import typer
from playwright.sync_api import Browser

from benchmarks.browser import Visitor, serving
from scripts.served import launched
from vlparse_core.formats.photo import SAMPLE, SAMPLES, read_photo, resized
from vlparse_core.progress import track

WIDTH, HEIGHT = 4032, 3024
_GRAIN, _QUALITY = 17, 95  # With these, a JPEG has the 3 to 5 MB of a phone's.
_COLOURS = ("red", "brown", "white", "orange", "dark", "pale", "green", "blue", "black", "grey")
_NOUNS = ("dog", "horse", "boat", "chair", "bird", "tree", "apple", "clock", "cup", "bicycle")
_WORD = '.mark.word[aria-label^="{}"]'
_OF_THE_SAMPLE = _WORD.format("helmet")
# The clock stops at the first frame that shows the new words, which is before their score comes.
_TIME_THE_PARSE = """words => {
  clock.parsed = null;
  clock.onPicture = (root) => {
    const isShown = words.every((one) => root.querySelector(one));
    if (isShown) requestAnimationFrame(() => (clock.parsed ??= performance.now()));
  };
}"""


class Habit(StrEnum):
    """What happens between one photo and the next."""

    REMOVE = "remove"  # The one visitor takes the photo out of the sidebar.
    WANDER = "wander"  # The one visitor goes to another page and back, and removes the photo that was kept.
    RESET = "reset"
    TABS = "tabs"  # The tab is closed, and another is opened.


def phone_photos(seed: int = 0) -> Iterator[bytes]:
    """Endless JPEGs, no two alike: a part of a sample, enlarged, with a sensor's grain."""
    random = np.random.default_rng(seed)
    grain = random.integers(0, _GRAIN, (HEIGHT, WIDTH, 3), np.uint8)
    for sample in cycle([read_photo(SAMPLE + name) for name in SAMPLES]):
        top, left = random.integers(0, 60, 2)
        pixels = cv2.add(resized(cv2.cvtColor(sample[top:, left:], cv2.COLOR_RGB2BGR), WIDTH, HEIGHT), grain)
        pixels[:16, :16] = random.integers(0, 256, (16, 16, 3))
        yield cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()


def open_tab(browser: Browser, address: str) -> Visitor:
    """A new tab, once it shows the parse of the first sample."""
    (visitor := Visitor(browser, address)).visit("/parse", _OF_THE_SAMPLE)
    return visitor


def upload(visitor: Visitor, photo: Path) -> None:
    """Upload a photo, and wait until the page asks for a caption or has parsed the last one with this photo."""
    visitor.page.locator("input[type=file]").set_input_files(photo)
    for earlier in (_OF_THE_SAMPLE, "text=Remove IMG"):
        visitor.page.locator(earlier).wait_for(state="detached")
    visitor.settle(':text("The caption is empty"), .mark.word')


def describe(visitor: Visitor, colour: str, noun: str) -> None:
    """Type a caption, and wait for its parse and any score."""
    field = visitor.page.locator("[data-stale=false]").get_by_label("Caption", exact=True)
    field.fill(f"A {colour} {noun} stands on the grass.")
    field.press("Enter")
    visitor.settle(f".view:has({_WORD.format(colour)}):not(:has-text('score …')) {_WORD.format(noun)}")


def timed_edit(visitor: Visitor, colour: str, noun: str) -> float:
    """Change the caption, and return the seconds until its parse is drawn, which is before its score is."""
    visitor.page.evaluate(_TIME_THE_PARSE, [_WORD.format(colour), _WORD.format(noun)])
    describe(visitor, colour, noun)
    return visitor.page.evaluate("clock.parsed - clock.pressed") / 1000


def move_on(browser: Browser, visitor: Visitor, habit: Habit) -> Visitor:
    """Act as the habit says, and return the tab that is ready for the next photo."""
    page = visitor.page
    match habit:
        case Habit.REMOVE:
            page.get_by_test_id("stFileChipDeleteBtn").get_by_role("button").click()
            visitor.settle(_OF_THE_SAMPLE)
        case Habit.WANDER:
            page.get_by_role("link", name="Runs").click()
            page.get_by_text("Your photos").wait_for(state="detached")
            page.get_by_role("link", name="Parse").click()
            visitor.settle("text=Remove IMG")
            page.get_by_role("button", name="Remove IMG").click()
            visitor.settle(_OF_THE_SAMPLE)
        case Habit.RESET:
            page.get_by_role("button", name="Reset the demo").click()
            page.locator(_OF_THE_SAMPLE).wait_for()
            visitor.settle(_OF_THE_SAMPLE)
        case Habit.TABS:
            page.close()
            return open_tab(browser, visitor.address)
    return visitor


def measure(habit: Habit, uploads: int) -> None:
    """Print the resident memory. The end is read as soon as the last photo is parsed, while it is still shown."""
    as_users_have = {name: value for name, value in os.environ.items() if not name.startswith(("GLIBC_", "MALLOC_"))}
    with (
        TemporaryDirectory() as work,
        serving(Path(work), "--demo", "--device=cpu", variables=as_users_have) as server,
        launched() as browser,
    ):
        visitor = open_tab(browser, server.address)
        start = server.peak_bytes = server.resident_bytes
        photos, captions, sent = phone_photos(), cycle(product(_COLOURS, _NOUNS)), 0
        allocated, before = server.allocated_bytes, sum(server.process.cpu_times())
        for number in track(range(uploads), "Uploading"):
            visitor = move_on(browser, visitor, habit) if number else visitor
            sent += (photo := Path(work, f"IMG_{number:04}.jpg")).write_bytes(next(photos))
            upload(visitor, photo)
            describe(visitor, *next(captions))
            photo.unlink()
        end, peak, busy = server.resident_bytes, server.peak_bytes, sum(server.process.cpu_times()) - before
        allocated = server.allocated_bytes - allocated
        edits = [timed_edit(visitor, colour, "kettle") for colour in _COLOURS[:5]]
    print(
        f"The demo over {uploads} uploads of {sent / uploads / 1e6:.1f} MB ({habit}): start {start / 1e6:,.0f} MB, "
        f"end {end / 1e6:,.0f}, peak {peak / 1e6:,.0f}, growth {(end - start) / 1e6:,.0f}, "
        f"or {allocated / 1e6:,.0f} without mapped files. "
        f"A photo takes {busy / uploads:.1f} s of processor time, and an edit is drawn in {median(edits):.2f} s",
        flush=True,
    )


def main(
    habits: Annotated[list[Habit] | None, typer.Argument(show_default="all")] = None,
    uploads: Annotated[int, typer.Option(min=1)] = 100,
) -> None:
    for habit in habits or Habit:
        measure(habit, uploads)


if __name__ == "__main__":
    typer.run(main)
