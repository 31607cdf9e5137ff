"""The two tasks at which a person edits samples: correcting them, and settling disagreements."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.refine import edit_state
from vlparse_app.refine.edit_state import Sheet
from vlparse_app.refine.editor import editor
from vlparse_app.refine.word_controls import word_controls
from vlparse_app.shell.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.annotation.refinement import answering
from vlparse_core.annotation.refinement.checks import problems
from vlparse_core.annotation.refinement.drafts import as_draft, word_name
from vlparse_core.annotation.refinement.merging import Standing, standings
from vlparse_core.annotation.refinement.voting import choice_made
from vlparse_core.store.refinement import Refinement
from vlparse_core.structure import JointParse

_NUMBER = "number"  # The open sample, in the session and in the URL.


@dataclass(frozen=True)
class Desk:
    """`heading` is the line above the picture, and `panel` the head of the sidebar."""

    refinement: Refinement
    name: str
    heading: DeltaGenerator
    panel: DeltaGenerator

    def correct(self) -> None:
        samples = standings(self.refinement)
        queue, pile = answering.to_answer(samples, self.name), self._pile("correct")
        self._arrive(pile, queue)
        number = self._pick_sample(range(1, len(samples) + 1))
        start, answer = self.refinement.sample(number), self.refinement.answer(number, self.name)
        sheet = edit_state.open_sheet(pile, number, answer.parse if answer else as_draft(start))
        self._say_place(sheet, answer is not None, f"{len(queue):,} left for you")
        if not queue and not sheet.refusal:
            self.panel.success("No sample needs your answer now. Go on to Settle or Results.")
        save = partial(answering.save_answer, self.refinement, number, self.name)
        self._save_buttons(pile, sheet, save, queue)
        self._edit(sheet, start, flagged=(), rivals={})

    def settle(self) -> None:
        with st.spinner("Counting the votes…"):
            samples = standings(self.refinement)
            own = [standing.sample for standing in samples if standing.is_for(self.name)]
        queue, pile = answering.to_settle(samples, self.name), self._pile("settle")
        if not own:
            st.info("No disagreement waits for you. A sample is settled by somebody who did not answer it.")
            return
        self._arrive(pile, queue)
        if st.session_state.get(_NUMBER, 1) not in own:
            st.session_state[_NUMBER] = answering.following(queue or own, st.session_state.get(_NUMBER, 1))
        standing = samples[self._pick_sample(own) - 1]
        vote, settled = standing.vote(), standing.settlement
        flagged = [dispute.token for dispute in vote.disputes]
        saved = settled.parse if settled else vote.merged
        sheet = edit_state.open_sheet(pile, standing.sample, saved, next(iter(flagged), None))
        self._say_place(sheet, settled is not None, f"{len(queue):,} to settle")
        rivals = {answer.annotator: answer.parse for answer in standing.counted}
        save = partial(answering.save_settlement, self.refinement, standing, self.name)
        # The picture opens on the first side, and that must not win by default.
        self._save_buttons(pile, sheet, save, queue, is_ready=settled is not None or len(sheet.history) > 1)
        _differences(sheet, standing, rivals)
        self._edit(sheet, self.refinement.sample(standing.sample), flagged, rivals)

    def _pile(self, task: str) -> str:
        return f"{self.refinement.folder} {self.name} {task}"

    def _arrive(self, pile: str, queue: Sequence[int]) -> None:
        """Each task keeps its own place, and begins at the first sample that waits. A link's place comes first."""
        state = st.session_state
        last, places = state.get("pile"), state.setdefault("places", {})
        if last != pile and (last is not None or _NUMBER not in st.query_params):
            state[_NUMBER] = places.get(pile) or next(iter(queue), 1)
        state.pile = pile

    def _pick_sample(self, choices: Sequence[int]) -> int:
        def step(by: int) -> None:
            st.session_state[_NUMBER] = choices[(choices.index(number) + by) % len(choices)]

        back, middle, onward = self.panel.columns([3, 4, 3], gap="xsmall")
        number: int = middle.number_input(
            "Sample",
            1,
            len(self.refinement),
            key=_NUMBER,
            label_visibility="collapsed",
            bind="query-params",
            persist_state="session",
        )
        st.session_state.places[st.session_state.pile] = number
        back.button("Back", on_click=step, args=(-1,), width="stretch")
        onward.button("Next", on_click=step, args=(1,), width="stretch")
        return number

    def _say_place(self, sheet: Sheet, is_saved: bool, left: str) -> None:
        place = self.refinement.place(sheet.sample)
        state = ":green-badge[Saved]" if is_saved else ":gray-badge[Not saved yet]"
        self.heading.markdown(
            f"Photo {place.photo:,} of {place.photos:,}, caption {place.caption} of {place.captions} · {left} &nbsp;"
            f"{':orange-badge[Unsaved edits]' if sheet.is_unsaved else state}",
            width="content",
        )

    def _save_buttons(
        self, pile: str, sheet: Sheet, save: Callable[[JointParse], None], queue: Sequence[int], is_ready: bool = True
    ) -> None:
        def save_and_go_on() -> None:
            try:
                save(sheet.draft)
            except VlparseError as error:
                sheet.refusal = str(error)
                sheet.selected = next((problem.tokens[0] for problem in problems(sheet.draft)), sheet.selected)
            else:
                sheet.saved, sheet.refusal, sheet.selected = sheet.draft, "", None
                st.session_state[_NUMBER] = answering.following(queue, sheet.sample)

        left, right = self.panel.columns([3, 7], gap="xsmall")
        left.button("Undo", on_click=sheet.undo, disabled=len(sheet.history) == 1, width="stretch")
        right.button("Save and go on", on_click=save_and_go_on, disabled=not is_ready, type="primary", width="stretch")
        if not is_ready:
            self.panel.caption("The picture shows the first side. Side with somebody, or make an edit.")
        if others := [other.sample for other in edit_state.unsaved(pile) if other is not sheet]:
            self.panel.button(
                f":orange[Unsaved edits in sample {', '.join(map(str, others))}. Go back]",
                on_click=lambda: st.session_state.update({_NUMBER: others[0]}),
                type="tertiary",
            )

    def _edit(self, sheet: Sheet, start: JointParse, flagged: Sequence[int], rivals: Mapping[str, JointParse]) -> None:
        with self.panel.container(gap="xsmall"):
            offers = word_controls(sheet, start)
        if sheet.refusal:
            flagged = [token for problem in problems(sheet.draft) for token in problem.tokens]
            st.error(plain(f"Not saved. {sheet.refusal}"))
        editor(sheet, offers, flagged, rivals)


def _differences(sheet: Sheet, standing: Standing, answers: Mapping[str, JointParse]) -> None:
    """A column for each side, with what it says on each disputed point."""
    disputes = standing.vote().disputes
    for side, (column, (name, answer)) in enumerate(zip(st.columns(len(answers)), answers.items(), strict=True)):
        card = column.container(border=True, horizontal=True, vertical_alignment="center")
        points = [f"{word_name(answer, one.token)}, {one.aspect}: {choice_made(answer, one)}" for one in disputes]
        card.markdown("  \n".join(map(plain, points)))
        taken = standing.vote(side).merged
        card.button(plain(f"Side with {name}"), f"side {side}", on_click=sheet.history.append, args=(taken,))
