"""What-if: constraints on a parse, set with the pointer or the controls, and the parse that obeys them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from vlparse_app.shell import widgets
from vlparse_app.shell.uploads import NamedPhoto
from vlparse_app.shell.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.annotation.refinement.editable import sentence_of, word_name
from vlparse_core.evaluation.arcs import word_tokens
from vlparse_core.evaluation.disagreements import differing_alignments, differing_heads
from vlparse_core.render.photo_cache import DrawablePhoto
from vlparse_core.render.view import View
from vlparse_core.structure import ROOT, Box, Constraints, JointParse, NodeType

if TYPE_CHECKING:
    from vlparse_core import Parser


@dataclass
class WhatIf:
    """One visitor's steps, each with the constraints so far and their photo. The first is the pair as it was given."""

    caption: str
    steps: list[tuple[Constraints, NamedPhoto]]
    selected: int | None = None

    @classmethod
    def of(cls, photo: NamedPhoto, caption: str) -> "WhatIf":
        """The visitor's steps for this pair, which start afresh when the pair changes."""
        what_if: WhatIf | None = st.session_state.get("what_if_steps")
        if what_if is None or (what_if.caption, what_if.steps[0][1]) != (caption, photo):
            what_if = st.session_state.what_if_steps = cls(caption, [(Constraints(), photo)])
        return what_if

    @property
    def constraints(self) -> Constraints:
        return self.steps[-1][0]

    @property
    def photo(self) -> NamedPhoto:
        return self.steps[-1][1]

    def constrain(self, change: Callable[..., Constraints], *arguments: object) -> None:
        self.steps.append((change(self.constraints, *arguments), self.photo))

    def swap(self, photo: NamedPhoto) -> None:
        self.steps.append((self.constraints.without_boxes(), photo))

    def undo(self, keep: int = -1) -> None:
        del self.steps[max(keep % len(self.steps), 1) :]

    def decode(self, parser: "Parser", unconstrained: JointParse) -> JointParse:
        """The parse that obeys the constraints. A step that no parse can obey is taken back, with a warning."""
        while len(self.steps) > 1:
            try:
                tokens, sentences = unconstrained.tokens, unconstrained.sentences
                return parser.what_if(self.photo.source, tokens, self.constraints, sentences)
            except VlparseError as error:
                self.undo()
                st.warning(plain(f"That step is taken back. {error}"))
        return unconstrained


def controls(what_if: WhatIf, parse: JointParse, photos: Sequence[NamedPhoto]) -> None:
    """Show the bar of controls that add a constraint on the selected word, swap the photo or undo."""
    state, token, name = st.session_state, what_if.selected, partial(word_name, parse)
    words, bar = word_tokens(parse), widgets.toolbar("wishes")
    shared: dict[str, Any] = {"label_visibility": "collapsed", "width": 150}

    def choice(
        label: str,
        options: Sequence[Any],
        shown: Callable[[Any], str],
        act: Callable[[Any], None],
        value: object = None,
    ) -> None:
        state[label] = value
        bar.selectbox(
            label,
            options,
            None,
            shown,
            key=label,
            placeholder=label,
            disabled=not options,
            on_change=lambda: act(state[label]),
            **shared,
        )

    token = token if token in words else None
    choice("Choose a word", words, name, partial(setattr, what_if, "selected"), token)
    heads = [ROOT, *(word for word in words if word != token and word in sentence_of(parse, token))] if token else []
    force = partial(Constraints.forcing, sentences=parse.sentences)
    choice("Force its head", heads, name, lambda head: what_if.constrain(force, head, token))
    choice("Forbid a head", heads, name, lambda head: what_if.constrain(Constraints.forbidding, head, token))
    ranked = parse.candidates_of(token) if token and _is_object(parse, token) else ()
    boxes = [one.boxes[0] for one in ranked if one.boxes]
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
    constraints, name, is_swapped = what_if.constraints, partial(word_name, after), what_if.photo != what_if.steps[0][1]
    said = [f"{name(child)} under {name(head)}" for head, child in constraints.forced]
    said += [f"{name(child)} not under {name(head)}" for head, child in constraints.forbidden]
    said += [f"{name(token)} pinned" for token, _ in constraints.pins] + ["a box of your own"] * len(constraints.boxes)
    said += [f"the photo {what_if.photo.name}"] if is_swapped else []
    heads, boxes = differing_heads(before, after), [] if is_swapped else differing_alignments(before, after)
    outcome = [
        f"{what}: {', '.join(map(name, tokens))}."
        for what, tokens in (("New heads", heads), ("New boxes", boxes))
        if tokens
    ]
    text = f"With {'; '.join(said)}. {' '.join(outcome) or ('The tree stays.' if is_swapped else 'Nothing changes.')}"
    st.caption(plain(text) if said else "Make a wish, and the rest is decoded again.")
    word = what_if.selected if what_if.selected and _is_object(after, what_if.selected) else None
    return View(marked={*heads, *boxes}, candidates=5, token=word)


def picture(what_if: WhatIf, parse: JointParse, pixels: DrawablePhoto | None, view: View, taller: int = 0) -> None:
    """Show the linked view, in which a drag forces an arc, pins a word or offers a box.

    `taller` is the height, in pixels, of any further controls above it.
    """
    token = what_if.selected
    pins = token is not None and _is_object(parse, token)
    hint = "Drag on the photo to pin this word to a box." if pins else "Drag on the photo to offer a box of your own."
    settings = {
        "content_key": what_if.caption,
        "selected": token,
        "flagged": [],
        "draws": pixels is not None,
        "box": dict(what_if.constraints.pins).get(token or 0),
        "offers": [],
        "rivals": [{"name": "your box", "box": box} for box in what_if.constraints.boxes],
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
        what_if.selected = change["token"]

    widgets.editable_view(parse, pixels, view, "wishing", apply, **settings)


def _is_object(parse: JointParse, token: int) -> bool:
    return any(node.type == NodeType.OBJECT and token in node.tokens for node in parse.scene_graph)
