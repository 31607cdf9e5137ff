"""Finding the marks of the linked view in a browser."""

from vlparse_core.structure import Box


def word(page, text):
    return page.locator(f'.mark.word[aria-label^="{text} "]').first


def lit(page, kind):
    """The first part of the description of each lit mark of a kind. A box that objects share goes by the first."""
    labels = page.locator(f".mark.{kind}.lit").evaluate_all("marks => marks.map(mark => mark.ariaLabel)")
    return {label.split(" · ")[0].split(", ")[0] for label in labels}


def place(locator):
    box = locator.bounding_box()
    return Box(box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"])
