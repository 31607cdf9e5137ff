"""The linked view that takes clicks and drags, and turns them into edits of a sheet."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from vlparse_app.refine import edit_state
from vlparse_app.refine.edit_state import Sheet
from vlparse_app.shell import widgets
from vlparse_core.annotation.refinement import edits
from vlparse_core.annotation.refinement.drafts import box_of
from vlparse_core.structure import Box, JointParse, NodeType

_ATTACH = "Drag a word onto its head to re-attach it."


def editor(sheet: Sheet, offers: Iterable[Box], flagged: Iterable[int], rivals: Mapping[str, JointParse]) -> None:
    """`offers` are boxes to pick from. The selected word's box in each of the `rivals` is drawn beside its own."""
    draft, token = sheet.draft, sheet.selected
    pixels = widgets.photo_pixels(draft.image)
    draws = pixels is not None and token is not None and draft.alignment(token).type in (NodeType.OBJECT, None)
    box, offers = box_of(draft, token), list(offers)
    others = {name: box_of(rival, token) for name, rival in rivals.items()}
    settings = {
        "sheet": sheet.key,
        "selected": token,
        "flagged": list(flagged),
        "draws": draws,
        "box": box,
        "offers": offers,
        "rivals": [{"name": name, "box": other} for name, other in others.items() if other],
        "hint": _hint(draws, box, offers),
        "unsaved": edit_state.is_any_unsaved(),
    }
    widgets.editable_view(draft, pixels, None, "editor", partial(_apply, sheet), **settings)


def _hint(draws: bool, box: Box | None, offers: list[Box]) -> str:
    if not draws:
        return f"Click a word to select it. {_ATTACH}"
    if offers:
        return "Point at the middle of the object, and click the box that lights up."
    if box:
        return "Drag the box or its grips. To draw it afresh, drag from outside it, or hold Shift."
    return f"Drag on the photo to draw this word's box. {_ATTACH}"


def _apply(sheet: Sheet, change: Mapping[str, Any]) -> None:
    sheet.selected = change["token"]
    if "head" in change:
        sheet.edit(edits.attach, change["token"], change["head"])
    elif "box" in change:
        sheet.edit(edits.set_box, change["token"], Box(*map(float, change["box"])))
