"""Takes the docs' screenshots, of the built-in runs: `python -m scripts.screenshots`. Needs Chromium."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page

from scripts.served import launched, serving

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def save(page: Page, name: str, shown: str) -> None:
    """Saves a screenshot, once the element that `shown` selects is there and the page has settled."""
    page.locator(shown).first.wait_for(timeout=180_000)
    page.mouse.move(1000, 5)
    page.wait_for_timeout(2500)
    Image.open(io.BytesIO(page.screenshot())).save(IMAGES / f"{name}.webp", quality=92)


def take_screenshots(page: Page, address: str) -> None:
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
    with TemporaryDirectory() as empty, serving(folder=Path(empty)) as served, launched() as browser:
        take_screenshots(browser.new_page(viewport={"width": 1280, "height": 800}), served.address)
