"""The two tasks at which a person edits samples: correcting them, and settling disagreements."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.refine import disputes, edit_state
from vlparse_app.refine.edit_state import EditState, Question
from vlparse_app.refine.editor import editor, word_controls
from vlparse_app.shell.navigation import IN_URL
from vlparse_app.shell.single_clicks import once
from vlparse_app.shell.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.annotation.refinement import answering
from vlparse_core.annotation.refinement.editable import as_editable, check, gaps, problems
from vlparse_core.annotation.refinement.merging import sample_statuses
from vlparse_core.annotation.refinement.settling import open_points
from vlparse_core.annotation.refinement.voting import Dispute
from vlparse_core.store.refinement import Refinement
from vlparse_core.structure import JointParse

_NOTICE_HEIGHT = 70  # Pixels.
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
        if self.name in self.refinement.left_out():
            self.panel.warning("You are left out, so your answers are kept and do not count. See Results.")
        if samples[number - 1].settlement:
            self.panel.caption("This sample has been settled. A new answer would open it again.")

        def warnings(parse: JointParse) -> list[str]:
            now = self.refinement.answer(number, self.name)
            is_overtaken = now and now.parse != parse and (state.is_overtaken or now.parse != state.saved)
            elsewhere = ["You have saved this sample in another window, and this would replace that answer."]
            return answering.answer_warnings(self.refinement, number, self.name, parse) + elsewhere * bool(is_overtaken)

        self._save_buttons(state, partial(answering.save_answer, self.refinement, number, self.name), warnings, queue)
        answered = {standing.sample for standing in samples if standing.is_answered_by(self.name)}
        losses = partial(answering.withdrawal_warnings, self.refinement, name=self.name)
        self._withdraw_button(state, "answer to", answered, self._withdraw_answer, losses)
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
        number, start = standing.sample, self.refinement.sample(standing.sample)
        judged, known = (
            [answer.serial for answer in standing.counted],
            st.session_state.setdefault("judged answers", {}),
        )
        if known.setdefault((task_key, number), judged) != judged:
            known[task_key, number] = judged
            edit_state.forget(task_key, number)
            st.warning("The answers to this sample have changed, so its points are to be decided afresh.")
        saved = settled.parse if settled else vote.merged
        state = edit_state.open_sample(task_key, number, saved, next((one.token for one in vote.disputes), None))
        self._show_heading(state, settled is not None, f"{len(queue):,} to settle")
        answers = {answer.annotator: answer.parse for answer in standing.counted}

        def undecided() -> list[Dispute]:
            return [] if settled else open_points(state.history[-1], list(answers.values()))

        def save(parse: JointParse) -> None:
            if undecided():  # The picture opens on the first side, and that must not win by default.
                raise VlparseError("Decide each disputed point first.")
            answering.save_settlement(self.refinement, standing, self.name, parse)

        waiting = undecided()
        self._save_buttons(state, save, lambda parse: [gap.message for gap in gaps(parse, start)], queue, not waiting)
        if waiting:
            self.panel.caption(f"Points to decide: {len(waiting)} of {len(vote.disputes)}. Choose a side, or edit.")
        own_settlements = {number for number in own if samples[number - 1].settlement}
        self._withdraw_button(state, "settlement of", own_settlements, self._withdraw_settlement, lambda _: [])
        height = disputes.show(state, vote.disputes, waiting, answers)
        self._edit(state, start, [point.token for point in waiting], answers, height)

    def _withdraw_answer(self, sample: int) -> None:
        """Take the answer back. Its edits stay open, as unsaved ones."""
        if answer := self.refinement.answer(sample, self.name):
            state = edit_state.open_sample(self._task_key("correct"), sample, answer.parse)
            self.refinement.withdraw_answer(sample, self.name)
            state.saved = as_editable(self.refinement.sample(sample))

    def _withdraw_settlement(self, sample: int) -> None:
        self.refinement.withdraw_settlement(sample, self.name)
        edit_state.forget(self._task_key("settle"), sample)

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
        self,
        state: EditState,
        save: Callable[[JointParse], None],
        warnings: Callable[[JointParse], list[str]],
        queue: Sequence[int],
        is_ready: bool = True,
    ) -> None:
        def save_and_go_on(is_warned: bool = False) -> None:
            state.question = None
            try:
                check(state.parse)
                if not is_warned and (found := warnings(state.parse)):
                    state.question = Question(["Not saved yet.", *found], "Save anyway", partial(save_and_go_on, True))
                    return
                save(state.parse)
            except VlparseError as error:
                state.refusal = str(error)
                state.selected = next((problem.tokens[0] for problem in problems(state.parse)), state.selected)
            else:
                state.saved, state.refusal, state.selected, state.is_overtaken = state.parse, "", None, False
                st.session_state[f"last saved in {state.task_key}"] = state.sample
                st.session_state[_SAMPLE_KEY] = answering.next_in_queue(queue, state.sample)

        left, right = self.panel.columns([3, 7], gap="xsmall")
        left.button("Undo", on_click=state.undo, disabled=len(state.history) == 1, width="stretch")
        key = once(f"save {state.key}")  # Each sample has its own, so that a late click never saves the next.
        right.button(
            "Save and go on", key, on_click=save_and_go_on, disabled=not is_ready, type="primary", width="stretch"
        )
        if others := [other.sample for other in edit_state.unsaved(state.task_key) if other is not state]:
            self.panel.button(
                f":orange[Unsaved edits in sample {', '.join(map(str, others))}. Go back]",
                on_click=lambda: st.session_state.update({_SAMPLE_KEY: others[0]}),
                type="tertiary",
            )

    def _withdraw_button(
        self,
        state: EditState,
        work: str,
        saved: Collection[int],
        withdraw: Callable[[int], None],
        warnings: Callable[[int], list[str]],
    ) -> None:
        """Offer to take back what is saved of the open sample or, failing that, of the one that was saved last."""
        last = f"last saved in {state.task_key}"
        sample = state.sample if state.sample in saved else st.session_state.get(last, 0)

        def take_back(is_warned: bool = False) -> None:
            state.question = None
            if not is_warned and (found := warnings(sample)):
                state.question = Question(found, "Withdraw anyway", partial(take_back, True))
                return
            try:
                withdraw(sample)
            except VlparseError as error:
                state.refusal = str(error)
            else:
                st.session_state.update({_SAMPLE_KEY: sample, last: 0})

        if sample in saved:
            key = once(f"withdraw {state.task_key} {sample}")
            self.panel.button(f"Withdraw your {work} sample {sample}", key, on_click=take_back, type="tertiary")

    def _edit(
        self,
        state: EditState,
        start: JointParse,
        flagged: Iterable[int],
        answers: Mapping[str, JointParse],
        above: int = 0,
    ) -> None:
        """Show the controls and the picture. `above` is the height, in pixels, of what stands above the picture."""
        with self.panel.container(gap="xsmall"):
            proposals = word_controls(state, start)
        if question := state.question:
            flagged = [token for gap in gaps(state.parse, start) for token in gap.tokens]
            left, right = st.columns([7, 3], gap="xsmall", vertical_alignment="center")
            left.warning(plain(" ".join(question.warnings)))
            row = right.container(horizontal=True, gap="xsmall")
            row.button(question.consent, once(f"consent {state.key}"), on_click=question.action)
            row.button("Cancel", on_click=setattr, args=(state, "question", None))
        elif state.refusal:
            flagged = [token for problem in problems(state.parse) for token in problem.tokens]
            st.error(plain(f"Not saved. {state.refusal}"))
        editor(state, proposals, flagged, answers, above + _NOTICE_HEIGHT * bool(question or state.refusal))
