"""Takes the docs' screenshots, of the built-in runs: `python scripts/screenshots.py`. Needs Chromium."""

import io
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

DOCS = Path(__file__).parents[1] / "docs"


def save(page: Page, name: str, shown: str) -> None:
    """Once `shown` is there and the page has settled."""
    page.locator(shown).first.wait_for(timeout=180_000)
    page.mouse.move(1000, 5)
    page.wait_for_timeout(2500)
    Image.open(io.BytesIO(page.screenshot())).save(DOCS / f"{name}.webp", quality=92)


def take(page: Page, address: str) -> None:
    page.goto(address)
    save(page, "screenshot", ".mark.word")
    page.goto(f"{address}/errors")
    save(page, "errors", ".barlayer .point")
    page.goto(f"{address}/?view=Gallery&gold=true&error=wrong+head")
    save(page, "gallery", ".card")
    page.locator(".card").first.click()
    save(page, "reason", ".mark.word")
    page.goto(f"{address}/neighborhoods")
    save(page, "neighborhoods", ".aligned p")
    page.goto(f"{address}/neighborhoods?look=Sweep")
    save(page, "sweep", ".barlayer .point")
    page.goto(f"{address}/parse")
    page.get_by_text("What if").click(timeout=180_000)
    page.get_by_text("Make a wish").wait_for()
    page.wait_for_timeout(1000)
    near, helmet = (page.locator(f'.mark.word[aria-label^="{word} "]') for word in ("near", "helmet"))
    near.drag_to(helmet)
    save(page, "what_if", "text=New heads")


if __name__ == "__main__":
    command = [str(Path(sys.executable).with_name("vlparse")), "app", "--no-browser"]
    with TemporaryDirectory() as empty, subprocess.Popen(command, cwd=empty, stderr=subprocess.PIPE, text=True) as app:
        try:
            found = next(filter(None, (re.match(r"vlparse is at (\S+)\.", line) for line in app.stderr or ())))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                take(browser.new_page(viewport={"width": 1280, "height": 800}), found[1])
        finally:
            app.terminate()
