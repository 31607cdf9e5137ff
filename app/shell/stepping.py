"""The server's side of assets/stepping.js, which counts the presses of Back, Next and the arrow keys.

The browser sends its steps in numbered messages, and the next only once the last is heard. A message stays in the
component's state, so a rerun that is cut short loses none.
"""

import secrets
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from vlparse_app.shell.assets import asset_text
from vlparse_core.evaluation.ragged import Indices


def position_among(numbers: Indices, number: int) -> int | None:
    """The position of `number` among `numbers`, from 0, or None if it is not there."""
    return next(iter(np.flatnonzero(numbers == number).tolist()), None)


@dataclass(frozen=True)
class Stepper:
    """Steps through `numbers`, which count from 0, in the field `key`, which counts from 1."""

    key: str
    numbers: Indices

    @property
    def place(self) -> int | None:
        """The position of the field's number among `numbers`, if it is one of them."""
        return position_among(self.numbers, st.session_state[self.key] - 1)

    @property
    def message(self) -> dict[str, Any]:
        """The browser's last message, or an empty one."""
        return (st.session_state.get(f"steps of {self.key}") or {}).get("steps") or {}

    @property
    def _heard(self) -> int:
        """The number of the last message heard. It starts anywhere, so one to an earlier server is not the next."""
        return st.session_state.setdefault(f"heard of {self.key}", secrets.randbits(40))

    def press(self, by: int) -> None:
        """Take one step, for a program that presses the buttons without a browser."""
        self._move(0 if self.place is None else by)

    def take_steps(self, are_void: bool) -> None:
        """Take the steps of a new message, unless they are void since the number was set in another way."""
        if (message := self.message).get("id") == self._heard + 1:
            self._move(None if are_void else message["by"], {f"heard of {self.key}": message["id"]})
        else:
            self._move(None)

    def undo_echo(self) -> None:
        """Put the field right if the browser only sent an earlier number back. Typing one withdraws its message."""
        if self.message:
            st.session_state[self.key] = st.session_state[f"last {self.key}"]

    def answer(self, **slides: object) -> None:
        """Tell the browser where the server is. It takes all that was drawn before this to be of that place."""
        number = st.session_state[self.key]
        data = {"key": self.key, "heard": self._heard, "number": number, "place": self.place}
        channel = st.components.v2.component("stepping", js=asset_text("stepping_channel.js"), isolate_styles=False)
        channel(
            data=data | {"count": len(self.numbers), **slides}, key=f"steps of {self.key}", on_steps_change=lambda: None
        )

    def _move(self, by: int | None, also: dict[str, int] | None = None) -> None:
        number = st.session_state[self.key]
        if by is not None:
            number = int(self.numbers[((self.place or 0) + by) % len(self.numbers)]) + 1
        st.session_state.update({self.key: number, f"last {self.key}": number, **(also or {})})
