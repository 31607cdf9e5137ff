"""A filter's sentences as a gallery or a table, either of which leads to one of them."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app import places, widgets
from vlparse_app.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.evaluation.slices.filters import Selection
from vlparse_core.evaluation.slices.reasons import asked_for, sides, themes
from vlparse_core.formats.photo import read_photo
from vlparse_core.progress import counted
from vlparse_core.render.thumbnail import thumbnail
from vlparse_core.structure import Failure, NodeType
from vlparse_core.workbench.study import Study, sentence_table

_CARDS_A_PAGE, _REASONS_A_CARD = 12, 2
_FIGURES = {"DDA": "%.1f", "Zero-AA": "%.1f", "Confidence": "%.2f"}


def summary(selection: Selection, of: int, with_gold: bool) -> None:
    """How many pass and, with the gold, what their errors have in common."""
    wanted = selection.filter
    matches = f" · {len(selection.items):,} matching {wanted.unit}" if wanted.picks_items else ""
    for name, rate in selection.accuracy().items() if with_gold and not wanted.error else ():
        matches += f" · {rate.percent:.1f}% of {rate.count:,} {name} right"
    bar = widgets.toolbar("summary")
    bar.markdown(f"**{len(selection.sentences):,} of {counted(of, 'sentence')}**{matches}")
    bar.caption(plain(wanted.in_words), width="content")
    if with_gold and (common := themes(selection, most=4)):
        bar = widgets.toolbar("themes")
        bar.caption("Commonest:", width="content")
        for theme in common:
            label = plain(f"{theme.name} · {theme.errors:,}")
            bar.button(label, on_click=places.set_filter, args=(theme.filter,), size="small")


def gallery(study: Study, selection: Selection, with_gold: bool, bar: DeltaGenerator, starts_anew: bool) -> None:
    numbers = selection.sentences.index
    pages = -(-len(numbers) // _CARDS_A_PAGE)
    page = widgets.step_through(bar, range(pages), pages, starts_anew, "page")
    bar.caption(f"of {counted(pages, 'page')}", width="content")
    lost: list[str] = []
    shown = numbers[page * _CARDS_A_PAGE :][:_CARDS_A_PAGE].tolist()
    cards = [_card(study, selection, number, with_gold, lost) for number in shown]
    if lost:
        st.warning(plain(f"{lost[0]} Cards without their photo: {len(lost)}."))
    widgets.view_component("gallery")(
        data={"cards": cards}, key="gallery", on_open_change=lambda: _open(st.session_state.gallery.open)
    )


def table(selection: Selection) -> None:
    st.caption("Click a row to open it, and a column's name to sort by it.")
    rows_to_open(sentence_table(selection), f"table {selection.filter.query}", _open)


def rows_to_open(rows: pd.DataFrame, key: str, open_row: Callable[[Any], None], height: int = 500) -> None:
    """A click on any cell gives its row's index to `open_row`."""

    def chosen() -> None:
        for row, _ in st.session_state[key].selection.cells:
            open_row(rows.index[row])

    columns = {name: st.column_config.NumberColumn(format=style) for name, style in _FIGURES.items()}
    st.dataframe(
        rows,
        height=min(height, 38 + 35 * len(rows)),
        hide_index=True,
        column_config=columns | {"Caption": st.column_config.TextColumn(width="large")},
        key=key,
        on_select=chosen,
        selection_mode="single-cell",
        placeholder="",
    )


def _open(number: int | None) -> None:
    if number is not None:
        places.go_to("explore", view="Sentence", sentence=int(number) + 1)


def _card(study: Study, selection: Selection, number: int, with_gold: bool, lost: list[str]) -> dict[str, Any]:
    sentence, row = study.sentence(number, with_gold, ranked=False), selection.sentences.loc[number]
    parse, marked = sentence.parse, selection.marked(number)
    figures = [f"{name} {row[key]:.0f}" for key, name in (("dda", "DDA"), ("zero_aa", "Zero-AA")) if pd.notna(row[key])]
    card = {"number": number, "svg": "", "figures": " · ".join([f"No. {number + 1}", *figures])}
    if isinstance(parse, Failure):
        return card | {"words": [(row.caption, False)], "reasons": [f"Not parsed. {parse.error}"]}
    objects = [node.head for node in parse.scene_graph if node.type == NodeType.OBJECT]
    try:
        if sentence.image:
            gold = sentence.gold if marked and sides(selection.filter)[1] else None
            card["svg"] = thumbnail(read_photo(sentence.image), parse, gold, marked or objects)
    except VlparseError as error:
        lost.append(str(error))
    found = asked_for(sentence.mistakes, selection, number) if marked else []
    more = [f"And {len(found) - _REASONS_A_CARD} more."] if len(found) > _REASONS_A_CARD else []
    words = [(word, token in marked) for token, word in enumerate(parse.tokens, 1)]
    return card | {"words": words, "reasons": [*(one.reason for one in found[:_REASONS_A_CARD]), *more]}
