"""The caption fields of the Parse page. Each sample has its own, and what is typed follows to one's own photos."""

from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.parse.scoring import is_look

BOX_HEIGHT = 124  # Of the box for a paragraph, in pixels.
WITHOUT_PHOTO = "A brown dog sits on the grass."
_LINE = 150  # Characters. A longer caption does not fit the bar.
_TWO = "two_captions"


class _Keys(NamedTuple):
    """The keys of the fields that began with one caption. `copied` is what the second caption began with."""

    line: str
    box: str
    second_line: str
    second_box: str
    copied: str
    is_long: str
    more: str

    @classmethod
    def of(cls, first: str) -> "_Keys":
        names = ("caption", "paragraph", "second caption", "second paragraph", "copied", "is a paragraph", "more")
        return cls(*(f"{name} from {first}" for name in names))

    def texts(self) -> tuple[str, str, str]:
        """The words of the first caption, of a second that is more than its copy, and of any more."""
        state = st.session_state
        keys = (self.box, self.second_box) if state.get(self.is_long) else (self.line, self.second_line)
        one, other, copied, more = (" ".join(state.get(key, "").split()) for key in (*keys, self.copied, self.more))
        return one, "" if other == copied else other, more


def _bring_along(first: str) -> None:
    """Where the photos have no caption of their own, fill the fields with whatever was typed last."""
    state = st.session_state
    before, texts = state.get("captions shown", (first, None))
    if texts is not None and _Keys.of(before).texts() != texts:
        state["typed last"] = before
    if first not in ("", WITHOUT_PHOTO) or (source := state.get("typed last", first)) == first:
        return
    old, new = _Keys.of(source), _Keys.of(first)
    one, other, more = old.texts()
    if other or one != " ".join(source.split()):
        state.update({to: state[key] for key, to in zip(old[:-1], new, strict=False) if key in state})
    if more:
        state[new.more] = state[old.more]
    state["typed last"] = first


def pick_captions(bar: DeltaGenerator, beneath: DeltaGenerator, first: str) -> list[str]:
    """The caption in the bar, or two in a row beneath it, and any more in the sidebar. A paragraph has a larger box."""
    state, keys = st.session_state, _Keys.of(first)
    line, box, second_line, second_box, copied, is_long, _ = keys

    def grow() -> None:
        state[is_long] = max(len(state[line]), len(state.get(second_line, "")) * has_two()) > _LINE
        state[box], state[second_box] = state[line], state.get(second_line, "")

    def switch() -> None:
        if is_look():
            return
        for short, long in ((line, box), (second_line, second_box)):
            if state[is_long]:
                state[long] = state.get(short, "")
            else:
                state[short] = " ".join(state.get(long, "").split())

    def field(place: DeltaGenerator, label: str, short: str, long: str, hint: str) -> str:
        shared: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session"}
        if state[is_long]:
            hint += " in up to 1,000 tokens, then press Ctrl+Enter"
            return place.text_area(label, key=long, placeholder=hint, height=BOX_HEIGHT, **shared)
        hint += ", then press Enter"
        return place.text_input(label, key=short, placeholder=hint, icon=":material/edit:", on_change=grow, **shared)

    def copy() -> None:
        """Start the second caption as a copy of the first, unless another has been typed."""
        if not keys.texts()[1]:
            state[second_line], state[second_box] = state[line], state[box]
            state[copied] = state[box if state[is_long] else line]

    _bring_along(first)
    for key, value in {line: first, box: first, is_long: len(first) > _LINE}.items():
        state.setdefault(key, value)
    if has_two():
        if second_line not in state:
            copy()
        left, right = beneath.columns(2)
        captions = [field(left, "Caption", line, box, "Describe the photo")]
        captions.append(field(right, "Second caption", second_line, second_box, "Describe it another way"))
        bar.caption("Change a word in one caption, such as a colour or a thing, and press Enter.", width="stretch")
    else:
        captions = [field(bar, "Caption", line, box, "Describe the photo")]
    about = "A second caption of the same photo, side by side with the first, each with its score."
    bar.toggle("Compare captions", key=_TWO, on_change=copy, help=about, persist_state="session")
    about = "A larger box, which keeps line breaks. Each sentence gets its own tree, and all share one graph."
    bar.toggle("Paragraph", key=is_long, on_change=switch, help=about, persist_state="session")
    more = st.sidebar.text_area(
        "More captions", key=keys.more, placeholder="One a line", height=68, persist_state="session"
    )
    state["captions shown"] = first, keys.texts()
    return [line.strip() for line in [*captions, *more.splitlines()] if line.strip()]


def has_two() -> bool:
    """Whether there is a field for a second caption."""
    return bool(st.session_state.get(_TWO))


def is_paragraph(first: str) -> bool:
    """Whether the caption that began as `first` is in the larger box."""
    return bool(st.session_state.get(_Keys.of(first).is_long))
