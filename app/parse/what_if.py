"""What-if: constraints on a parse, set with the pointer or the controls, and the parse that obeys them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import streamlit as st

from vlparse_app.parse.scoring import is_look
from vlparse_app.parse.wishes import WhatIf, object_tokens
from vlparse_app.shell import widgets
from vlparse_app.shell.faults import show_fault
from vlparse_app.shell.uploads import NamedPhoto
from vlparse_app.shell.widgets import plain
from vlparse_core.annotation.refinement.editable import sentence_of, word_name
from vlparse_core.evaluation.arcs import word_tokens
from vlparse_core.evaluation.disagreements import differing_heads
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import DrawablePhoto
from vlparse_core.render.view import View
from vlparse_core.structure import ROOT, Box, Constraints, JointParse

_MOST_NAMED = 4


def controls(what_if: WhatIf, parse: JointParse, photos: Sequence[NamedPhoto], boxes: Sequence[Box]) -> None:
    """Show the controls that constrain the selected word, whose candidates are `boxes`, swap the photo or undo."""
    state, token, name = st.session_state, what_if.selected, partial(word_name, parse)
    words, bar = word_tokens(parse), widgets.toolbar("wishes")
    shared: dict[str, Any] = {"label_visibility": "collapsed", "width": 150}
    replaced = state.setdefault("replaced choices", {})

    def choice(
        label: str,
        options: Sequence[Any],
        shown: Callable[[Any], str],
        act: Callable[[Any], None],
        value: object = None,
        version: int = 0,
    ) -> None:
        key = f"{label} {version}" if version else label

        def changed() -> None:
            # A look for a score may carry the value that the page has replaced, or a choice that has just been made.
            if state[key] != value and not (is_look() and state[key] == replaced.get(key)):
                act(state[key])

        if state.get(key) != value:
            replaced[key] = state.get(key)
        state[key] = value
        bar.selectbox(
            label,
            options,
            None,
            shown,
            key=key,
            placeholder=label,
            disabled=not options,
            on_change=changed,
            **shared,
        )

    token = token if token in words else None
    # A look for a score may merge with a full run, and bring the word from before a pick. So a pick makes a new box.
    choice("Choose a word", words, name, partial(setattr, what_if, "selected"), token, what_if.picks)
    heads = [ROOT, *(word for word in words if word != token and word in sentence_of(parse, token))] if token else []
    force = partial(Constraints.forcing, sentences=parse.sentences)
    choice("Force its head", heads, name, lambda head: what_if.constrain(force, head, token))
    choice("Forbid a head", heads, name, lambda head: what_if.constrain(Constraints.forbidding, head, token))
    choice(
        "Pin it to a box",
        range(len(boxes)),
        lambda rank: f"candidate {rank + 1}",
        lambda rank: what_if.constrain(Constraints.pinning, token, boxes[rank]),
    )
    choice(
        "Swap the photo",
        range(len(photos)),
        lambda index: photos[index].name,
        lambda index: what_if.swap(photos[index]),
    )
    bar.button("Undo", on_click=what_if.undo, disabled=len(what_if.steps) == 1)
    bar.button("Reset", on_click=what_if.undo, args=(0,), disabled=len(what_if.steps) == 1)


def changes(what_if: WhatIf, before: JointParse, after: JointParse) -> View:
    """Say what was constrained and what came of it, and return a view that marks the words that changed."""
    notice = st.empty()  # It holds its place, so that the picture beneath is not made anew.
    if what_if.refusal:
        with notice.container():
            show_fault(what_if.refusal, st.warning)
    constraints, name, is_swapped = what_if.constraints, partial(word_name, after), what_if.photo != what_if.steps[0][1]
    said = [f"{name(child)} under {name(head)}" for head, child in constraints.forced]
    said += [f"{name(child)} not under {name(head)}" for head, child in constraints.forbidden]
    said += [f"{name(token)} pinned" for token, _ in constraints.pins] + ["a box of your own"] * len(constraints.boxes)
    said += [f"the photo {what_if.photo.name}"] if is_swapped else []
    heads, boxes = differing_heads(before, after), [] if is_swapped else _with_other_boxes(before, after)
    outcome = [
        f"{what}: {', '.join(map(name, tokens))}."
        for what, tokens in (("New heads", heads), ("New boxes", boxes))
        if tokens
    ]
    if is_swapped and not heads:
        outcome = ["The tree stays."]
    elif is_swapped and (not (constraints.forced or constraints.forbidden) or _moved(before) != _moved(after)):
        outcome.insert(0, "This photo changes the tree.")
    text = f"With {'; '.join(said)}. {' '.join([*outcome, *_changes_in_support(before, after)]) or 'Nothing changes.'}"
    text = text if said else "Make a wish, and the rest is decoded again."
    st.caption(plain(text + " The earlier caption keeps its wishes, for when it comes back." * what_if.follows_wishes))
    word = what_if.selected if what_if.selected and object_tokens(after, what_if.selected) else None
    # A pinned word's only candidate is its pin, whose number would clash with those from before the pin.
    is_pinned = word and any(token in object_tokens(after, word) for token, _ in constraints.pins)
    return View(marked={*heads, *boxes}, candidates=0 if is_pinned else 5, token=word)


def _with_other_boxes(before: JointParse, after: JointParse) -> list[int]:
    """The tokens whose boxes differ at all, even where a metric would take the one for the other."""
    tokens = range(1, len(after.tokens) + 1)
    return [token for token in tokens if before.alignment(token).boxes != after.alignment(token).boxes]


def _moved(parse: JointParse) -> set[tuple[int, int | None]]:
    return {(move.token, parse.heads[move.token - 1]) for move in parse.reattachments or ()}


def _changes_in_support(before: JointParse, after: JointParse) -> Iterator[str]:
    """Sentences on the words that have lost or gained the photo's support, and on the score."""
    old, new = (
        {node.head: marks.is_word_struck(node.head) for node in marks.nodes if node.support is not None}
        for marks in map(Marks, (before, after))
    )
    for what, is_struck in (("No longer supported", True), ("Now supported", False)):
        if tokens := [token for token in sorted(old.keys() & new) if new[token] == is_struck != old[token]]:
            more = f" and {len(tokens) - _MOST_NAMED} more" * (len(tokens) > _MOST_NAMED)
            yield f"{what}: {', '.join(word_name(after, token) for token in tokens[:_MOST_NAMED])}{more}."
    if before.score is not None and after.score is not None and round(before.score, 2) != round(after.score, 2):
        yield f"The score was {before.score:.2f}."


def picture(
    what_if: WhatIf, parse: JointParse, pixels: DrawablePhoto | None, view: View, boxes: Sequence[Box], taller: int = 0
) -> None:
    """Show the linked view, in which a drag forces an arc, pins a word or offers a box.

    `boxes` are the selected word's candidates, and `taller` is the height, in pixels, of any further controls above it.
    """
    token = what_if.selected
    pins = bool(token and object_tokens(parse, token))
    hint = "Drag on the photo to pin this word to a box." if pins else "Drag on the photo to offer a box of your own."
    # An object that is not in the photo has no box, so its pin would not show.
    absent = {own for node in parse.scene_graph if node.is_unsupported for own in node.tokens} - {token}
    rivals = [("your box", box) for box in what_if.constraints.boxes]
    rivals += [(f"{parse.tokens[own - 1]}, pinned", box) for own, box in what_if.constraints.pins if own in absent]
    if token and len(parse.candidates_of(token)) < len(boxes):  # It is pinned, so the picture has no other box for it.
        pinned = parse.alignment(token).boxes
        rivals += [(f"candidate {rank}", box) for rank, box in enumerate(boxes, 1) if box not in pinned]
    settings = {
        "content_key": what_if.caption,
        "selected": token,
        "flagged": [],
        "draws": pixels is not None,
        "box": dict(what_if.constraints.pins).get(token or 0),
        "offers": [],
        "rivals": [{"name": name, "box": box} for name, box in rivals],
        "hint": "Click a word, or drag it onto a head to force that arc. " + (hint if pixels is not None else ""),
        "around": 255 + taller,
    }

    def apply(change: dict[str, Any]) -> None:
        if "head" in change:
            what_if.constrain(Constraints.forcing, change["head"], change["token"], parse.sentences)
        elif "box" in change and pins:
            what_if.constrain(Constraints.pinning, token, Box(*map(float, change["box"])))
        elif "box" in change:
            what_if.constrain(Constraints.offering, Box(*map(float, change["box"])))
        what_if.selected, what_if.picks = change["token"], what_if.picks + 1

    widgets.editable_view(parse, pixels, view, "wishing", apply, **settings)
