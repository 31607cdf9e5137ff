"""The linked view that takes clicks and drags, and turns them into edits."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from vlparse_app.refine import edit_state
from vlparse_app.refine.edit_state import EditState
from vlparse_app.shell import widgets
from vlparse_core.annotation.refinement import edits
from vlparse_core.annotation.refinement.drafts import box_of
from vlparse_core.structure import Box, JointParse, NodeType

_ATTACH_HINT = "Drag a word onto its head to re-attach it."


def editor(
    state: EditState, proposals: Sequence[Box], flagged: Iterable[int], answers: Mapping[str, JointParse]
) -> None:
    """Show the open sample for editing, with the `flagged` tokens marked.

    `proposals` are boxes to pick from. The selected word's box in each of the `answers` is drawn beside its own.
    """
    parse, token = state.parse, state.selected
    pixels = widgets.photo_pixels(parse.image)
    draws = pixels is not None and token is not None and parse.alignment(token).type in (NodeType.OBJECT, None)
    box, proposals = box_of(parse, token), list(proposals)
    others = {name: box_of(answer, token) for name, answer in answers.items()}
    settings = {
        "sheet": state.key,
        "selected": token,
        "flagged": list(flagged),
        "draws": draws,
        "box": box,
        "offers": proposals,
        "rivals": [{"name": name, "box": other} for name, other in others.items() if other],
        "hint": _hint(draws, box, proposals),
        "unsaved": edit_state.is_any_unsaved(),
    }
    widgets.editable_view(parse, pixels, None, "editor", partial(_apply, state), **settings)


def _hint(draws: bool, box: Box | None, proposals: Sequence[Box]) -> str:
    if not draws:
        return f"Click a word to select it. {_ATTACH_HINT}"
    if proposals:
        return "Point at the middle of the object, and click the box that lights up."
    if box:
        return "Drag the box or its grips. To draw it afresh, drag from outside it, or hold Shift."
    return f"Drag on the photo to draw this word's box. {_ATTACH_HINT}"


def _apply(state: EditState, change: Mapping[str, Any]) -> None:
    state.selected = change["token"]
    if "head" in change:
        state.edit(edits.attach, change["token"], change["head"])
    elif "box" in change:
        state.edit(edits.set_box, change["token"], Box(*map(float, change["box"])))
