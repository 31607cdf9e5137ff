"""A visitor's wishes: for each pair of a photo and a caption, the steps that constrain its parse."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import streamlit as st

from vlparse_app.shell.uploads import NamedPhoto
from vlparse_core import VlparseError
from vlparse_core.structure import Box, Constraints, JointParse, NodeType

Obeying = Callable[[NamedPhoto, Constraints], JointParse]
_MOST_PAIRS = 200


@dataclass
class WhatIf:
    """One pair's steps, each with the constraints so far and their photo. The first is the pair as it was given.

    `refusal` says why the latest wish was taken back. It outlasts the run of the page that fills in a score.
    """

    caption: str
    steps: list[tuple[Constraints, NamedPhoto]]
    selected: int | None = None
    refusal: str = ""
    picks: int = 0  # How often the picture has set the selected word.
    follows_wishes: bool = False  # Whether its caption is an edit of one that has wishes about its words.

    @classmethod
    def of(cls, photo: NamedPhoto, caption: str, captions: Collection[str]) -> "WhatIf":
        """The visitor's steps for this pair. A caption that has replaced another of the `captions` keeps its photo."""
        known = _known()
        last = next(reversed(known.values()), None)
        what_if = known[photo, caption] = known.pop((photo, caption), cls(caption, [(Constraints(), photo)]))
        if last and last is not what_if and last.steps[0][1] == photo and last.caption not in captions:
            if last.photo != what_if.photo:
                what_if.swap(last.photo)
            what_if.follows_wishes = bool(last.constraints)
        if len(known) > _MOST_PAIRS:
            del known[next(iter(known))]
        return what_if

    @property
    def constraints(self) -> Constraints:
        return self.steps[-1][0]

    @property
    def photo(self) -> NamedPhoto:
        return self.steps[-1][1]

    def constrain(self, change: Callable[..., Constraints], *arguments: object) -> None:
        self.steps.append((change(self.constraints, *arguments), self.photo))
        self.refusal, self.follows_wishes = "", False

    def swap(self, photo: NamedPhoto) -> None:
        self.steps.append((self.constraints.without_boxes(), photo))
        self.refusal = ""

    def undo(self, keep: int = -1) -> None:
        del self.steps[max(keep % len(self.steps), 1) :]
        self.refusal = ""

    def decode(self, obeying: Obeying) -> JointParse:
        """The parse that obeys the constraints. A step that no parse can obey is taken back."""
        while len(self.steps) > 1:
            try:
                return obeying(self.photo, self.constraints)
            except VlparseError as error:
                self.undo()
                self.refusal = f"That step is taken back. {error}"
        return obeying(self.photo, self.constraints)

    def candidates(self, parse: JointParse, obeying: Obeying) -> list[Box]:
        """The best boxes of the selected object, as they are without its own pin. So a pin renumbers none."""
        if not (self.selected and (tokens := object_tokens(parse, self.selected))):
            return []
        if (pins := tuple(pin for pin in self.constraints.pins if pin[0] not in tokens)) != self.constraints.pins:
            parse = obeying(self.photo, replace(self.constraints, pins=pins))
        return [one.boxes[0] for one in parse.candidates_of(self.selected) if one.boxes]


def object_tokens(parse: JointParse, token: int) -> Sequence[int]:
    """The tokens of the object that has this one, if any does."""
    return next((one.tokens for one in parse.scene_graph if one.type == NodeType.OBJECT and token in one.tokens), ())


def forget_removed(uploads: Collection[NamedPhoto]) -> None:
    """Let go of the steps on any other uploads than these, and so of their bytes."""
    for pair, what_if in list((known := _known()).items()):
        gone = (n for n, (_, one) in enumerate(what_if.steps) if isinstance(one.source, bytes) and one not in uploads)
        del what_if.steps[next(gone, len(what_if.steps)) :]
        if not what_if.steps:
            del known[pair]


def _known() -> dict[tuple[NamedPhoto, str], WhatIf]:
    """The visitor's pairs, with the latest shown last."""
    return st.session_state.setdefault("wishes by pair", {})
