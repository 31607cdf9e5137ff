"""Several pairs at once: two captions of one photo side by side, and any others one under another."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st

from vlparse_app.parse.scoring import Parses
from vlparse_app.shell import reattachments, widgets
from vlparse_app.shell.faults import show_fault
from vlparse_app.shell.uploads import NamedPhoto
from vlparse_core import VlparseError
from vlparse_core.render.linked_view import marks_of, side_by_side
from vlparse_core.render.view import View, ungrounded_below
from vlparse_core.structure import JointParse

_HINT = "Point at a word, arc, box or node to see its partners."


def show(
    pairs: Sequence[tuple[NamedPhoto, str]],
    parsed: Callable[[NamedPhoto, str], JointParse],
    parses: Parses,
    least: float,
    taller: int,
) -> list[JointParse]:
    """Show each pair's parse, and return those that could be made, each with its number as its id.

    `least` is as for `ungrounded_below`, and `taller` is the height, in pixels, of any further controls above them.
    """
    is_beside = len(pairs) == 2 and pairs[0][0] == pairs[1][0]
    places = st.columns(2) if is_beside else [st.container() for _ in pairs]
    shown: dict[int, tuple[JointParse, View]] = {}
    for number, ((photo, caption), place) in enumerate(zip(pairs, places, strict=True), 1):
        with place:
            if not is_beside:
                st.markdown(f"**{number}.** {widgets.plain(photo.name)}")
            try:
                pixels, parse = photo.drawable(), parsed(photo, caption)
            except VlparseError as error:  # The other pairs are still parsed.
                show_fault(str(error), st.warning)
                continue
            view = View(candidates=3, awaits_score=parses.awaits_score(parse))
            shown[number] = (parse := replace(ungrounded_below(parse, least), id=str(number))), view
            if not is_beside:
                widgets.linked_view(parse, pixels, view, 260, f"pair {number}")
                reattachments.explain(st.empty(), parse)
    if is_beside and shown:
        pictures = side_by_side([marks_of(*one) for one in shown.values()], pixels)
        has_reason = any(parse.reattachments for parse, _ in shown.values())
        for (number, (parse, _)), picture in zip(shown.items(), pictures, strict=True):
            with places[number - 1]:
                around = 150 + taller + 46 * has_reason
                widgets.picture(picture.svg(), around, f"pair {number}", _HINT, least_scale=0.8)
                reattachments.explain(st.empty(), parse)
    return [parse for parse, _ in shown.values()]
