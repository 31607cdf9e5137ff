"""A filter's sentences as a gallery or a table, either of which leads to one of them."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import loaders, navigation, widgets
from vlparse_app.shell.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.analysis.error_groups import error_groups
from vlparse_core.analysis.exporting import sentence_table
from vlparse_core.analysis.filters.selection import Selection
from vlparse_core.analysis.open_run import OpenRun, RunSentence
from vlparse_core.analysis.reasons import asks_about, picked_mistakes
from vlparse_core.analysis.run_tables import Unit
from vlparse_core.evaluation.agreement import worded
from vlparse_core.progress import counted
from vlparse_core.render.photo_cache import FOR_A_CARD, read_reduced
from vlparse_core.render.thumbnail import thumbnail
from vlparse_core.structure import Failure, NodeType

_CARDS_A_PAGE, _REASONS_A_CARD = 12, 2
_ROWS_A_PAGE = 5000
_FIGURES = {"Sentences": "localized", "DDA": "%.1f", "Zero-AA": "%.1f", "Confidence": "%.2f"}
_FIGURES |= {"Score": "%.3g", "Support": "%.3f"}
_FIGURES |= dict.fromkeys(("UDA", "First-AA", "Second-AA", "Sentence F1", "Corpus F1", "Tuple F1", "Set match"), "%.1f")
_FIGURES[worded("DDA", True)] = _FIGURES["DDA"]


def summary(selection: Selection, with_gold: bool) -> None:
    """Show how many sentences pass and, with the gold, their largest groups of errors."""
    wanted, of = selection.filter, len(selection.analysis.sentences)
    is_agreement = selection.analysis.is_agreement
    matches = f" · {selection.count:,} matching {wanted.unit}" if wanted.picks_items else ""
    for name, rate in selection.accuracy().items() if with_gold and not wanted.error else ():
        matches += worded(f" · {rate.percent:.1f}% of {rate.count:,} {name} right", is_agreement)
    bar = widgets.toolbar("summary")
    bar.markdown(f"**{len(selection.numbers):,} of {counted(of, 'sentence')}**{matches}")
    bar.caption(plain(wanted.in_words(is_agreement)), width="content")
    if with_gold and (common := loaders.computed(error_groups, selection, most=4)):
        bar = widgets.toolbar("error_groups")
        bar.caption("Commonest:", width="content")
        for group in common:
            label = plain(f"{group.name} · {group.errors:,}")
            bar.button(label, on_click=navigation.set_filter, args=(group.filter,), size="small")


def gallery(run: OpenRun, selection: Selection, with_gold: bool, bar: DeltaGenerator, listing: Hashable) -> None:
    """Show one page of the selected sentences as cards."""
    shown = selection.numbers[widgets.pick_page(bar, len(selection.numbers), _CARDS_A_PAGE, listing)]
    lost: list[str] = []
    sentences = run.sentences(shown.tolist(), with_gold, ranked=False, explained=False)
    cards = [_card(selection, one, lost) for one in sentences]
    if lost:
        st.warning(plain(f"{lost[0]} Cards without their photo: {len(lost)}."))
    widgets.view_component("gallery")(
        data={"cards": cards}, key="gallery", on_open_change=lambda: _open(st.session_state.gallery.open)
    )


def table(selection: Selection, bar: DeltaGenerator, listing: Hashable) -> None:
    """Show one page of the selected sentences as a table."""
    part = table_page(bar, len(selection.numbers), listing)
    bar.space()  # It holds the toolbar's other controls to the right.
    sorts = "to sort by it." if part == slice(None) else "to sort this page by it. The sidebar sorts them all."
    st.caption(f"Click a row to open it, and a column's name {sorts}")
    rows_to_open(sentence_table(selection, part), f"table {selection.filter.query} {part.start}", _open)


def table_page(bar: DeltaGenerator, rows: int, listing: Hashable) -> slice:
    """The rows of a table to show. The browser is sent a long table a page at a time."""
    return widgets.pick_page(bar, rows, _ROWS_A_PAGE, listing) if rows > _ROWS_A_PAGE else slice(None)


def rows_to_open(rows: pd.DataFrame, key: str, open_row: Callable[[Any], None], height: int = 500) -> None:
    """Show a table in which a click on any cell gives its row's index to `open_row`."""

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
        navigation.go_to("explore", view="Sentence", sentence=int(number) + 1)


def _card(selection: Selection, sentence: RunSentence, lost: list[str]) -> dict[str, Any]:
    """One sentence's card, as data for the gallery's script. The error for a photo that is missing goes to `lost`."""
    number, parse, marked = sentence.number, sentence.parse, selection.marked(sentence.number)
    row = selection.analysis.sentences.take([number])
    percents = {"Agreement" if sentence.is_agreement else "DDA": row["dda"][0], "Zero-AA": row["zero_aa"][0]}
    for title, name, unit in (("F1", "sentence_f1", Unit.SPANS), ("Tuple F1", "tuple_f1", Unit.TUPLES)):
        percents |= {title: row[name][0]} if selection.analysis.judges(unit) else {}
    figures = [f"{name} {percent:.0f}" for name, percent in percents.items() if not np.isnan(percent)]
    card = {"number": number, "svg": "", "figures": " · ".join([f"No. {number + 1}", *figures])}
    if isinstance(parse, Failure):
        return card | {"words": [(row.texts("caption")[0].as_py(), False)], "reasons": [f"Not parsed. {parse.error}"]}
    objects = [node.head for node in parse.scene_graph if node.type == NodeType.OBJECT]
    try:
        if sentence.image:
            gold = sentence.gold if marked and asks_about(selection.filter)[1] else None
            card["svg"] = thumbnail(read_reduced(sentence.image, FOR_A_CARD), parse, gold, marked or objects)
    except VlparseError as error:
        lost.append(str(error))
    judge = sentence.gold if selection.filter.picks_items else None
    found = picked_mistakes(selection, number, judge, parse) if judge else []
    more = [f"And {len(found) - _REASONS_A_CARD} more."] if len(found) > _REASONS_A_CARD else []
    words = [(word, token in marked) for token, word in enumerate(parse.tokens, 1)]
    return card | {"words": words, "reasons": [*(one.reason for one in found[:_REASONS_A_CARD]), *more]}
