"""What-if: wishes for a parse, made with the pointer or the controls, and the parse that obeys them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from vlparse_app.shell import widgets
from vlparse_app.shell.uploads import Photo
from vlparse_app.shell.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.annotation.refinement.drafts import word_name
from vlparse_core.evaluation.arcs import word_tokens
from vlparse_core.evaluation.disagreements import differing_alignments, differing_heads
from vlparse_core.render.reduced import Drawable
from vlparse_core.render.view import View
from vlparse_core.structure import ROOT, Box, Constraints, JointParse, NodeType

if TYPE_CHECKING:
    from vlparse_core import Parser


@dataclass
class Trial:
    """Each step is the wishes so far and the photo that they are for. The first is the pair as it was given."""

    caption: str
    steps: list[tuple[Constraints, Photo]]
    selected: int | None = None

    @classmethod
    def of(cls, photo: Photo, caption: str) -> "Trial":
        """The same one, until the pair changes."""
        trial: Trial | None = st.session_state.get("trial")
        if trial is None or (trial.caption, trial.steps[0][1]) != (caption, photo):
            trial = st.session_state.trial = cls(caption, [(Constraints(), photo)])
        return trial

    @property
    def wishes(self) -> Constraints:
        return self.steps[-1][0]

    @property
    def photo(self) -> Photo:
        return self.steps[-1][1]

    def wish(self, change: Callable[..., Constraints], *arguments: object) -> None:
        self.steps.append((change(self.wishes, *arguments), self.photo))

    def swap(self, photo: Photo) -> None:
        self.steps.append((self.wishes.without_boxes(), photo))

    def undo(self, keep: int = -1) -> None:
        del self.steps[max(keep % len(self.steps), 1) :]

    def decode(self, parser: "Parser", unwished: JointParse) -> JointParse:
        """A step that no parse can obey is taken back, with a warning."""
        while len(self.steps) > 1:
            try:
                return parser.what_if(self.photo.source, self.caption, self.wishes)
            except VlparseError as error:
                self.undo()
                st.warning(plain(f"That step is taken back. {error}"))
        return unwished


def controls(trial: Trial, parse: JointParse, photos: Sequence[Photo]) -> None:
    state, token, name = st.session_state, trial.selected, partial(word_name, parse)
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
    choice("Choose a word", words, name, partial(setattr, trial, "selected"), token)
    heads = [ROOT, *(word for word in words if word != token)] if token else []
    choice("Force its head", heads, name, lambda head: trial.wish(Constraints.forcing, head, token))
    choice("Forbid a head", heads, name, lambda head: trial.wish(Constraints.forbidding, head, token))
    ranked = parse.candidates_of(token) if token and _is_object(parse, token) else ()
    boxes = [one.boxes[0] for one in ranked if one.boxes]
    choice(
        "Pin it to a box",
        range(len(boxes)),
        lambda rank: f"candidate {rank + 1}",
        lambda rank: trial.wish(Constraints.pinning, token, boxes[rank]),
    )
    choice(
        "Swap the photo", range(len(photos)), lambda index: photos[index].name, lambda index: trial.swap(photos[index])
    )
    bar.button("Undo", on_click=trial.undo, disabled=len(trial.steps) == 1)
    bar.button("Reset", on_click=trial.undo, args=(0,), disabled=len(trial.steps) == 1)


def changes(trial: Trial, before: JointParse, after: JointParse) -> View:
    """Says what was wished and what came of it, and marks the words that changed."""
    wishes, name, is_swapped = trial.wishes, partial(word_name, after), trial.photo != trial.steps[0][1]
    said = [f"{name(child)} under {name(head)}" for head, child in wishes.forced]
    said += [f"{name(child)} not under {name(head)}" for head, child in wishes.forbidden]
    said += [f"{name(token)} pinned" for token, _ in wishes.pins] + ["a box of your own"] * len(wishes.boxes)
    said += [f"the photo {trial.photo.name}"] if is_swapped else []
    heads, boxes = differing_heads(before, after), [] if is_swapped else differing_alignments(before, after)
    outcome = [
        f"{what}: {', '.join(map(name, tokens))}."
        for what, tokens in (("New heads", heads), ("New boxes", boxes))
        if tokens
    ]
    text = f"With {'; '.join(said)}. {' '.join(outcome) or ('The tree stays.' if is_swapped else 'Nothing changes.')}"
    st.caption(plain(text) if said else "Make a wish, and the rest is decoded again.")
    word = trial.selected if trial.selected and _is_object(after, trial.selected) else None
    return View(marked={*heads, *boxes}, candidates=5, word=word)


def picture(trial: Trial, parse: JointParse, pixels: Drawable | None, view: View) -> None:
    token = trial.selected
    pins = token is not None and _is_object(parse, token)
    hint = "Drag on the photo to pin this word to a box." if pins else "Drag on the photo to offer a box of your own."
    settings = {
        "sheet": trial.caption,
        "selected": token,
        "flagged": [],
        "draws": pixels is not None,
        "box": dict(trial.wishes.pins).get(token or 0),
        "offers": [],
        "rivals": [{"name": "your box", "box": box} for box in trial.wishes.boxes],
        "hint": "Click a word, or drag it onto a head to force that arc. " + (hint if pixels is not None else ""),
        "around": 255,
    }

    def apply(change: dict[str, Any]) -> None:
        if "head" in change:
            trial.wish(Constraints.forcing, change["head"], change["token"])
        elif "box" in change and pins:
            trial.wish(Constraints.pinning, token, Box(*map(float, change["box"])))
        elif "box" in change:
            trial.wish(Constraints.offering, Box(*map(float, change["box"])))
        trial.selected = change["token"]

    widgets.editable_view(parse, pixels, view, "wishing", apply, **settings)


def _is_object(parse: JointParse, token: int) -> bool:
    return any(node.type == NodeType.OBJECT and token in node.tokens for node in parse.scene_graph)
