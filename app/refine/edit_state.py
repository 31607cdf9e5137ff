"""The samples that an annotator has open, each with its edits. They last as long as the browser's session."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from vlparse_core.annotation.refinement.editable import problems
from vlparse_core.annotation.refinement.settling import Draft
from vlparse_core.structure import JointParse


@dataclass(frozen=True)
class Question:
    """Warnings that wait for the annotator's word. `consent` labels the button that does `action` all the same."""

    warnings: list[str]
    consent: str
    action: Callable[[], None]


@dataclass
class EditState:
    """One open sample with its edits.

    `history` holds the parse as it was opened and after each edit, and `selected` is a token, counted from 1. `refusal`
    says why the last save failed. `is_overtaken` says that another window has saved the sample meanwhile.
    """

    task_key: str
    sample: int
    saved: JointParse
    history: list[Draft]
    selected: int | None = None
    refusal: str = field(default="", init=False)
    question: Question | None = field(default=None, init=False)
    is_overtaken: bool = field(default=False, init=False)

    @property
    def key(self) -> str:
        """A name for this sample's widgets, which is unique in the session."""
        return f"{self.task_key} {self.sample}"

    @property
    def parse(self) -> JointParse:
        return self.history[-1].parse

    @property
    def is_unsaved(self) -> bool:
        return self.parse != self.saved

    def edit(self, change: Callable[..., JointParse], *arguments: Any) -> None:
        """Apply one of `edits` with these arguments, as a step that can be undone."""
        self.go_on_to(replace(self.history[-1], parse=change(self.parse, *arguments)))

    def go_on_to(self, draft: Draft) -> None:
        """Take this draft, as a step that can be undone."""
        if draft != self.history[-1]:
            self.history.append(draft)
            self._check_again()

    def undo(self) -> None:
        if len(self.history) > 1:
            self.history.pop()
            self._check_again()

    def _check_again(self) -> None:
        """Bring the refusal up to date, so that it shrinks as its problems are mended. A question no longer holds."""
        self.question = None
        if self.refusal:
            self.refusal = " ".join(problem.message for problem in problems(self.parse))


def open_sample(task_key: str, sample: int, saved: JointParse, selected: int | None = None) -> EditState:
    """The sample's edit state, which starts from `saved`.

    `task_key` names one person's one task in one refinement. What another window has saved replaces no edit here.
    """
    states = _states_by_task().setdefault(task_key, {})
    state = states.get(sample)
    if state is None or (state.saved != saved and not state.is_unsaved):
        state = states[sample] = EditState(task_key, sample, saved, [Draft(saved)], selected)
    state.is_overtaken |= state.saved != saved
    state.saved = saved
    return state


def unsaved(task_key: str) -> list[EditState]:
    """The task's samples that have unsaved edits, in order."""
    return [state for _, state in sorted(_states_by_task().get(task_key, {}).items()) if state.is_unsaved]


def forget(task_key: str, sample: int) -> None:
    """Drop the sample's edits, so that it opens afresh."""
    _states_by_task().get(task_key, {}).pop(sample, None)


def is_any_unsaved() -> bool:
    return any(map(unsaved, _states_by_task()))


def _states_by_task() -> dict[str, dict[int, EditState]]:
    return st.session_state.setdefault("edit_states", {})
