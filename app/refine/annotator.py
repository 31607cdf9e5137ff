"""The two tasks at which a person edits samples: correcting them, and settling disagreements."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.refine import edit_state
from vlparse_app.refine.edit_state import EditState
from vlparse_app.refine.editor import editor, word_controls
from vlparse_app.shell.navigation import IN_URL
from vlparse_app.shell.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.annotation.refinement import answering
from vlparse_core.annotation.refinement.editable import as_editable, problems, word_name
from vlparse_core.annotation.refinement.merging import SampleStatus, sample_statuses
from vlparse_core.annotation.refinement.voting import choice_made
from vlparse_core.store.refinement import Refinement
from vlparse_core.structure import JointParse

_SAMPLE_KEY = "number"  # The open sample, in the session and in the URL.


@dataclass(frozen=True)
class Annotator:
    """One person's work on a refinement.

    `heading` is the line above the picture, and `panel` the top of the sidebar.
    """

    refinement: Refinement
    name: str
    heading: DeltaGenerator
    panel: DeltaGenerator

    def correct(self) -> None:
        """Show the task of correcting samples."""
        samples = sample_statuses(self.refinement)
        queue, task_key = answering.to_answer(samples, self.name), self._task_key("correct")
        self._resume(task_key, queue)
        number = self._pick_sample(range(1, len(samples) + 1))
        start, answer = self.refinement.sample(number), self.refinement.answer(number, self.name)
        state = edit_state.open_sample(task_key, number, answer.parse if answer else as_editable(start))
        self._show_heading(state, answer is not None, f"{len(queue):,} left for you")
        if not queue and not state.refusal:
            self.panel.success("No sample needs your answer now. Go on to Settle or Results.")
        save = partial(answering.save_answer, self.refinement, number, self.name)
        self._save_buttons(state, save, queue)
        self._edit(state, start, flagged=(), answers={})

    def settle(self) -> None:
        """Show the task of settling the samples on which others disagree."""
        with st.spinner("Counting the votes…"):
            samples = sample_statuses(self.refinement)
            own = [standing.sample for standing in samples if standing.is_for(self.name)]
        queue, task_key = answering.to_settle(samples, self.name), self._task_key("settle")
        if not own:
            st.info("No disagreement waits for you. A sample is settled by somebody who did not answer it.")
            return
        self._resume(task_key, queue)
        if st.session_state.get(_SAMPLE_KEY, 1) not in own:
            st.session_state[_SAMPLE_KEY] = answering.next_in_queue(queue or own, st.session_state.get(_SAMPLE_KEY, 1))
        standing = samples[self._pick_sample(own) - 1]
        vote, settled = standing.vote(), standing.settlement
        flagged = [dispute.token for dispute in vote.disputes]
        saved = settled.parse if settled else vote.merged
        state = edit_state.open_sample(task_key, standing.sample, saved, next(iter(flagged), None))
        self._show_heading(state, settled is not None, f"{len(queue):,} to settle")
        answers = {answer.annotator: answer.parse for answer in standing.counted}
        save = partial(answering.save_settlement, self.refinement, standing, self.name)
        # The picture opens on the first side, and that must not win by default.
        self._save_buttons(state, save, queue, is_ready=settled is not None or len(state.history) > 1)
        _show_disputes(state, standing, answers)
        self._edit(state, self.refinement.sample(standing.sample), flagged, answers)

    def _task_key(self, task: str) -> str:
        return f"{self.refinement.folder} {self.name} {task}"

    def _resume(self, task_key: str, queue: Sequence[int]) -> None:
        """Open the sample at which this task was left, or else the first that waits. A link's sample comes first."""
        session = st.session_state
        last, last_samples = session.get("task_key"), session.setdefault("last_samples", {})
        if last != task_key and (last is not None or _SAMPLE_KEY not in st.query_params):
            session[_SAMPLE_KEY] = last_samples.get(task_key) or next(iter(queue), 1)
        session.task_key = task_key

    def _pick_sample(self, choices: Sequence[int]) -> int:
        def step(by: int) -> None:
            st.session_state[_SAMPLE_KEY] = choices[(choices.index(number) + by) % len(choices)]

        back, middle, onward = self.panel.columns([3, 4, 3], gap="xsmall")
        last = len(self.refinement)
        number: int = middle.number_input("Sample", 1, last, key=_SAMPLE_KEY, label_visibility="collapsed", **IN_URL)
        st.session_state.last_samples[st.session_state.task_key] = number
        back.button("Back", on_click=step, args=(-1,), width="stretch")
        onward.button("Next", on_click=step, args=(1,), width="stretch")
        return number

    def _show_heading(self, state: EditState, is_saved: bool, left: str) -> None:
        place = self.refinement.place(state.sample)
        badge = ":green-badge[Saved]" if is_saved else ":gray-badge[Not saved yet]"
        self.heading.markdown(
            f"Photo {place.photo:,} of {place.photos:,}, caption {place.caption} of {place.captions} · {left} &nbsp;"
            f"{':orange-badge[Unsaved edits]' if state.is_unsaved else badge}",
            width="content",
        )

    def _save_buttons(
        self, state: EditState, save: Callable[[JointParse], None], queue: Sequence[int], is_ready: bool = True
    ) -> None:
        def save_and_go_on() -> None:
            try:
                save(state.parse)
            except VlparseError as error:
                state.refusal = str(error)
                state.selected = next((problem.tokens[0] for problem in problems(state.parse)), state.selected)
            else:
                state.saved, state.refusal, state.selected = state.parse, "", None
                st.session_state[_SAMPLE_KEY] = answering.next_in_queue(queue, state.sample)

        left, right = self.panel.columns([3, 7], gap="xsmall")
        left.button("Undo", on_click=state.undo, disabled=len(state.history) == 1, width="stretch")
        right.button("Save and go on", on_click=save_and_go_on, disabled=not is_ready, type="primary", width="stretch")
        if not is_ready:
            self.panel.caption("The picture shows the first side. Side with somebody, or make an edit.")
        if others := [other.sample for other in edit_state.unsaved(state.task_key) if other is not state]:
            self.panel.button(
                f":orange[Unsaved edits in sample {', '.join(map(str, others))}. Go back]",
                on_click=lambda: st.session_state.update({_SAMPLE_KEY: others[0]}),
                type="tertiary",
            )

    def _edit(
        self, state: EditState, start: JointParse, flagged: Iterable[int], answers: Mapping[str, JointParse]
    ) -> None:
        with self.panel.container(gap="xsmall"):
            proposals = word_controls(state, start)
        if state.refusal:
            flagged = [token for problem in problems(state.parse) for token in problem.tokens]
            st.error(plain(f"Not saved. {state.refusal}"))
        editor(state, proposals, flagged, answers)


def _show_disputes(state: EditState, standing: SampleStatus, answers: Mapping[str, JointParse]) -> None:
    """Show a column for each side, with what it says on each disputed point."""
    disputes = standing.vote().disputes
    for side, (column, (name, answer)) in enumerate(zip(st.columns(len(answers)), answers.items(), strict=True)):
        card = column.container(border=True, horizontal=True, vertical_alignment="center")
        points = [f"{word_name(answer, one.token)}, {one.aspect}: {choice_made(answer, one)}" for one in disputes]
        card.markdown("  \n".join(map(plain, points)))
        taken = standing.vote(side).merged
        card.button(plain(f"Side with {name}"), f"side {side}", on_click=state.history.append, args=(taken,))
