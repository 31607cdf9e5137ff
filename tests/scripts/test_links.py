"""Every relative link, image and anchor of the README, the manual and the model cards leads somewhere."""

import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md")), *sorted(CHECKOUT.glob("checkpoints/*/README.md"))]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """The anchors of the page's headings, as GitHub spells them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def targets(page):
    """The relative targets of the page's Markdown links and images, and of its HTML tags."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    found = re.findall(r"\]\(([^)\s]+)", text) + re.findall(r'\b(?:src|srcset|href)="([^"]+)"', text)
    return [target for target in found if not re.match(r"[a-z]+:", target)]


def broken_links(page):
    def resolves(target):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        return path.exists() and (not anchor or anchor in anchors(path))

    return [target for target in targets(page) if not resolves(target)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(CHECKOUT).as_posix())
def test_every_link_of_a_page_resolves(page):
    assert broken_links(page) == []


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {CHECKOUT / target for target in targets(PAGES[0])}


def test_missing_files_pictures_and_anchors_are_found(tmp_path):
    (tmp_path / "other.md").write_text("## The paper's `a.json`\n\n```sh\n# A comment\n```\n", encoding="utf-8")
    (page := tmp_path / "page.md").write_text(
        "# Top\n[a](#top) [`b`](other.md#the-papers-ajson) [c](https://example.org) `[d](code.md)`\n"
        '[e](lost.md) [f](#bottom) [g](other.md#a-comment) ![h](lost.png) <img src="lost.webp">\n',
        encoding="utf-8",
    )
    assert broken_links(page) == ["lost.md", "#bottom", "other.md#a-comment", "lost.png", "lost.webp"]
