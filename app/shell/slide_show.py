"""Sentences' pictures, sent with their neighbours' so that the browser can step without waiting for the server."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from vlparse_app.shell import navigation, widgets
from vlparse_app.shell.stepping import Stepper
from vlparse_core import VlparseError
from vlparse_core.render.slides import Slides

_AT_FIRST = (1, 2, -1)  # The neighbours to send with a page. After a new filter, the browser asks once it is idle.
_AHEAD, _BEHIND = 12, 2  # Those to send once the user steps.
_MOST_AT_ONCE = 6
_MOST_BYTES = 2**21  # Past this, as with paragraphs, no more are drawn for one answer.
Lines = Sequence[tuple[str, str]]  # Each is its bold start and the rest.


class Slide(NamedTuple):
    """A sentence's picture, the height of what else the window shows, and the texts that stepping.js names."""

    drawn: Slides
    around: int
    notes: Mapping[str, Lines] = {}


@dataclass
class SlideShow:
    """The slides of a stepper's sentences.

    `draw` yields those of some numbers, with None for one that is more than a slide. `looks` is all they depend on.
    """

    stepper: Stepper
    looks: Hashable = None
    draw: Callable[[Sequence[int]], Iterable[Slide | None]] = field(default=lambda numbers: [None] * len(numbers))

    def counter(self, place: int | None) -> str:
        """The text that says where a place is among the stepper's."""
        return "not in the filter" if place is None else f"{place + 1:,} of {len(self.stepper.numbers):,}"

    def show(self, slide: Slide, is_as_drawn: bool = True) -> None:
        """Show the slide of the stepper's own number. The browser keeps it if it is what `draw` would give."""
        data = self._data(slide, st.session_state[self.stepper.key], self.stepper.place)
        data |= {} if is_as_drawn and data["place"] is not None else {"notes": None}
        widgets.view_component("linked_view")(data=data, key="linked_view")

    def send_ahead(self, is_after_steps: bool) -> None:
        """Answer the browser, with the nearest slides that it lacks."""
        places, slides, size = self._lacking(is_after_steps), [], 0
        numbers = self.stepper.numbers[places].tolist()
        with suppress(VlparseError, OSError):  # It shows when the user gets to that sentence.
            for place, number, slide in zip(places, numbers, self.draw(numbers), strict=True):
                if slide:
                    slides.append(data := self._data(slide, number + 1, place))
                    if (size := size + data["size"]) > _MOST_BYTES:
                        break
        self.stepper.answer(stamp=self._stamp, slides=slides)

    def _lacking(self, is_after_steps: bool) -> list[int]:
        message, own = self.stepper.message, self.stepper.place
        offsets, has = list(_AT_FIRST), set()
        if not is_after_steps and not navigation.arrives():
            return []
        if is_after_steps:
            offsets = [message["heading"] * by for by in (1, 2, -1, *range(3, _AHEAD + 1), *range(-_BEHIND, -1))]
            has = set(message["has"]) if message.get("stamp") == self._stamp else set()
        places = [0] if own is None else [(own + by) % len(self.stepper.numbers) for by in offsets]
        return [place for place in dict.fromkeys(places) if place not in has and place != own][:_MOST_AT_ONCE]

    @property
    def _stamp(self) -> str:
        return str(hash(self.looks))

    def _data(self, slide: Slide, number: int, place: int | None) -> dict[str, Any]:
        text = repr(picture := slide.drawn.data() | {"around": slide.around})
        notes = {**slide.notes, "counter": [("", self.counter(place))]}
        about = {"id": f"{number} {hash(text)}", "size": len(text), "stamp": self._stamp}
        return picture | about | {"number": number, "place": place, "notes": notes}


@contextmanager
def stepping(stepper: Stepper) -> Iterator[SlideShow]:
    """A slide show whose neighbours are sent at the block's end, so that they hold up nothing in it."""
    show, state = SlideShow(stepper), st.session_state
    key, message = f"answered of {stepper.key}", stepper.message.get("id")
    is_after_steps, state[key] = message not in (None, state.get(key)), message
    try:
        yield show
    except (VlparseError, OSError):
        stepper.answer()
        raise
    show.send_ahead(is_after_steps)
