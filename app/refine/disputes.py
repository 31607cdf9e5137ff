"""The disputed points of a sample, as a row each, with a button for what each side says."""

from collections.abc import Collection, Mapping, Sequence

import streamlit as st

from vlparse_app.refine.edit_state import EditState
from vlparse_app.shell.widgets import plain
from vlparse_core.annotation.refinement.editable import word_name
from vlparse_core.annotation.refinement.settling import side_with
from vlparse_core.annotation.refinement.voting import Dispute, choice_made
from vlparse_core.structure import JointParse

_ROW_HEIGHT = 32  # Pixels.
_CHOSEN, _UNCHOSEN = ":material/radio_button_checked:", ":material/radio_button_unchecked:"


def show(
    state: EditState, points: Sequence[Dispute], undecided: Collection[Dispute], answers: Mapping[str, JointParse]
) -> int:
    """Show a column for each side, and return their height in pixels."""

    def choose(side: int, chosen: Sequence[Dispute]) -> None:
        state.go_on_to(side_with(state.history[-1], list(answers.values()), side, chosen))
        state.selected = chosen[0].token

    if not points:
        return 0
    table = st.container(key="disputes", gap="xxsmall")
    for side, (column, name) in enumerate(zip(table.columns(len(answers), gap="xsmall"), answers, strict=True)):
        label = plain(f"Side with {name}{' on every point' * (len(points) > 1)}")
        column.button(f"**{label}**", f"side {state.key} {side}", on_click=choose, args=(side, points))
    for point in points:
        columns = table.columns(len(answers), gap="xsmall")
        for side, (column, answer) in enumerate(zip(columns, answers.values(), strict=True)):
            said = choice_made(answer, point)
            is_taken = point not in undecided and said == choice_made(state.parse, point)
            column.button(
                plain(f"{word_name(answer, point.token)}, {point.aspect}: {said}"),
                f"point {state.key} {point.token} {point.aspect} {side}",
                on_click=choose,
                args=(side, [point]),
                type="primary" if is_taken else "secondary",
                icon=_CHOSEN if is_taken else _UNCHOSEN,
                width="stretch",
            )
    return _ROW_HEIGHT * (len(points) + 1) + 10
