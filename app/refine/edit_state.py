"""The samples that a person has open, each with its edits. They last as long as the browser's session."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from vlparse_core.annotation.refinement.checks import problems
from vlparse_core.structure import JointParse


@dataclass
class Sheet:
    """`key` names it among the session's sheets. `history` holds a draft for each edit since it was opened."""

    key: str
    sample: int
    saved: JointParse
    history: list[JointParse]
    selected: int | None = None
    refusal: str = field(default="", init=False)

    @property
    def draft(self) -> JointParse:
        return self.history[-1]

    @property
    def is_unsaved(self) -> bool:
        return self.draft != self.saved

    def edit(self, change: Callable[..., JointParse], *arguments: Any) -> None:
        if (draft := change(self.draft, *arguments)) != self.draft:
            self.history.append(draft)
            self._check_again()

    def undo(self) -> None:
        if len(self.history) > 1:
            self.history.pop()
            self._check_again()

    def _check_again(self) -> None:
        """A refusal shrinks as its problems are mended."""
        if self.refusal:
            self.refusal = " ".join(problem.message for problem in problems(self.draft))


def open_sheet(pile: str, sample: int, saved: JointParse, selected: int | None = None) -> Sheet:
    """A pile is one person's one task in one refinement. What another window has saved replaces no edit here."""
    sheets = _piles().setdefault(pile, {})
    sheet = sheets.get(sample)
    if sheet is None or (sheet.saved != saved and not sheet.is_unsaved):
        sheet = sheets[sample] = Sheet(f"{pile} {sample}", sample, saved, [saved], selected)
    sheet.saved = saved
    return sheet


def unsaved(pile: str) -> list[Sheet]:
    return [sheet for _, sheet in sorted(_piles().get(pile, {}).items()) if sheet.is_unsaved]


def is_any_unsaved() -> bool:
    return any(map(unsaved, _piles()))


def _piles() -> dict[str, dict[int, Sheet]]:
    piles: dict[str, dict[int, Sheet]] = st.session_state.setdefault("piles", {})
    return piles
