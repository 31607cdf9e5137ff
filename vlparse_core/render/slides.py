"""Pictures to step through in a browser, a sentence at a time, and the web page that shows them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.shipped import ASSETS

_PHOTO = re.compile(r'(?<=<image href=")[^"]+')


@dataclass(frozen=True)
class Slides:
    """A picture for each of the `sentences`, which are ranges of tokens, and perhaps a last one of the whole graph."""

    pictures: Sequence[svg.Picture]
    marks: Marks
    sentences: Sequence[range] = ()

    def data(self) -> dict[str, Any]:
        """What picture.js takes. The photo is sent once, and a caption of one sentence is only its `svg`."""
        drawn = [picture.svg() for picture in self.pictures]
        if len(drawn) == 1:
            return {"svg": drawn[0]}
        photos: dict[str, int] = {}
        slides = [_PHOTO.sub(lambda url: f"#{photos.setdefault(url[0], len(photos))}", one) for one in drawn]
        view, overlay = self.marks.view, self.marks.overlay
        parse, is_right = self.marks.parse, self.marks.tuples.is_right
        invented = (token for node in self.marks.nodes if is_right.get(node.id) is False for token in node.tokens)
        paragraph = {
            "slides": slides,
            "photos": list(photos),
            "words": parse.tokens,
            "sentences": [(words[0], words[-1]) for words in self.sentences],
            "marked": sorted(map(int, self.marks.marked)),
            "wrong": sorted({*overlay.missed_arcs, *filter(overlay.is_wrong, overlay.grounded), *invented}),
            "struck": list(filter(self.marks.is_word_struck, self.marks.words)),
            "token": view.token,
            "opens_whole": len(drawn) > len(self.sentences) and parse.constituents is None and not parse.has_boxes,
        }
        return {"paragraph": paragraph}

    def html(self) -> str:
        """A web page with the app's own script and style, so that it steps and lights partners as the app does."""
        style, shared, own = (
            (ASSETS / name).read_text(encoding="utf-8") for name in ("picture.css", "picture.js", "linked_view.js")
        )
        first, theme = self.pictures[0], f"--st-text-color: {svg.DARK}; --st-background-color: #fff"
        is_alone = len(self.pictures) == 1
        data = json.dumps(self.data() | {"around": 50}).replace("<", r"\u003c")  # Or a caption could end the script.
        data = '{ svg: document.querySelector(".view").innerHTML }' if is_alone else data
        return (
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
            f"<title>{svg.escaped(first.description)}</title>\n"
            f"<style>:root {{ {theme}; --st-font: {svg.FONT}; background: #fff; }}\n{style}</style>\n"
            f'<body>\n<div class="view">{first.svg() if is_alone else ""}</div><div class="status"></div>\n'
            f'<script type="module">\n{shared}{own}show({{ data: {data}, parentElement: document }});\n'
            "</script>\n</body>\n</html>\n"
        )
