"""Download buttons for pictures, plots and tables. A file is made only when it is asked for."""

import io
import re
import shlex
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from vlparse_app.shell import settings
from vlparse_app.shell.navigation import has_browser
from vlparse_app.shell.widgets import plain, remarks
from vlparse_core.analysis.exporting import PictureOptions, Pictures, sentence_table, sentences_csv, write_zip
from vlparse_core.analysis.filters.filter import RUN_ORDER
from vlparse_core.analysis.filters.selection import Selection
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.analysis.plots.pdf import plot_pdf
from vlparse_core.analysis.plots.plot import Plot
from vlparse_core.evaluation.reports import Row
from vlparse_core.formats.tables import to_csv, to_latex, with_numbers
from vlparse_core.render.figures import PDF_WIDTHS, FigureFormat, figure, nothing_to_draw
from vlparse_core.render.linked_view import marks_of
from vlparse_core.render.photo_cache import DrawablePhoto
from vlparse_core.render.view import Panel, View
from vlparse_core.shipped import ASSETS
from vlparse_core.store.predictions import built_in_runs
from vlparse_core.structure import JointParse

MOST_PICTURES = 500  # In one download, which the server holds in memory.
_MOST_LATEX_ROWS = 10_000  # Some 200 pages.
_NAMES = {kind: kind.upper() for kind in FigureFormat} | {FigureFormat.TIKZ: "TikZ", FigureFormat.FOREST: "forest"}
_CONTENTS = {
    FigureFormat.TIKZ: "The tree, for the package tikz-dependency. Brackets with no tree are written as a forest.",
    FigureFormat.FOREST: "The brackets, or those that the tree implies, for the package forest.",
    FigureFormat.DOT: "The scene graph.",
}
_WIDTHS = {"column": "column, 7.7 cm", "page": "page, 16 cm"}


class PictureChoice(NamedTuple):
    """The format, the panels and the width in which pictures are to be saved."""

    kind: FigureFormat
    panels: Sequence[Panel]
    width: str


def save(label: str, make: Callable[[], bytes | str], name: str, key: str = "", disabled: bool = False) -> None:
    """Show a download button, which calls `make` for the file when it is pressed."""
    st.download_button(
        label, make, name, key=f"save {key} {label}", on_click="ignore", width="stretch", disabled=disabled
    )


def pick_format() -> PictureChoice:
    """Show the widgets that choose how pictures are saved."""
    kept: dict[str, Any] = {"required": True, "persist_state": "session"}
    kind = st.segmented_control(
        "Format", list(FigureFormat), default=FigureFormat.SVG, format_func=_NAMES.__getitem__, key="format", **kept
    )
    panels, width = list(Panel), "column"
    if not kind.has_panels:
        st.caption(_CONTENTS[kind])
    else:
        panels = st.pills(
            "Panels", panels, selection_mode="multi", default=panels, key="panels", persist_state="session"
        )
    if kind == FigureFormat.PDF:
        width = st.segmented_control(
            "Width", _WIDTHS, default=width, format_func=_WIDTHS.__getitem__, key="width", **kept
        )
    return PictureChoice(kind, panels, width)


def _as_saved(view: View, choice: PictureChoice) -> View:
    """The view with the chosen panels. Only a web page can show the candidates of other words than its own."""
    has_candidates = view.token or choice.kind == FigureFormat.HTML
    return replace(view, panels=choice.panels, candidates=view.candidates if has_candidates else 0)


def _shown_word(parse: JointParse, view: View) -> int | None:
    """The token whose candidates the picture shows: the one that was clicked, or else the view's own."""
    if not (view.candidates and parse.candidates) or (view.around_word and view.token):
        return view.token
    told = st.session_state.get("shown_word", {}).get("token")
    token = told if isinstance(told, int) and 1 <= told <= len(parse.tokens) else view.token
    script = (ASSETS / "shown_word.js").read_text(encoding="utf-8")
    st.components.v2.component("shown_word", js=script)(
        data={"token": token, "chosen": view.token}, key="shown_word", on_token_change=lambda: None
    )
    return token


@st.fragment
def save_picture(choice: PictureChoice, parse: JointParse, pixels: DrawablePhoto | None, view: View, stem: str) -> None:
    """Show a button that saves one parse's picture. It reruns alone, so a word that was clicked stays lit."""
    token = _shown_word(parse, view)
    view = _as_saved(replace(view, token=token, around_word=view.around_word and bool(view.token)), choice)
    if lack := nothing_to_draw(marks_of(parse, view), pixels is not None, choice.kind):
        st.caption(lack)
    elif token and view.candidates and choice.kind.has_panels and parse.candidates_of(token):
        st.caption(plain(f"With the candidates of “{parse.tokens[token - 1]}”."))
    make = partial(figure, parse, pixels, view, choice.kind, choice.width)
    save(f"Save this picture as {_NAMES[choice.kind]}", make, stem + choice.kind.suffix, disabled=bool(lack))


def save_selection(
    choice: PictureChoice,
    name: str,
    run: OpenRun,
    select: Callable[[], Selection],
    count: int,
    view: View,
    with_gold: bool,
    query: str,
    sort: str = RUN_ORDER,
) -> None:
    """Show buttons that save all selected sentences as pictures or a table, and the command that writes the same zip.

    `select` is left uncalled until a file is asked for, since it reads the whole run.
    """
    view, stem = _as_saved(replace(view, token=None, around_word=False), choice), stem_of(name)

    def zipped() -> bytes:
        write_zip(file := io.BytesIO(), Pictures(run, select(), choice.kind, view, with_gold, choice.width).files())
        return file.getvalue()

    save(f"Save all {count:,} as a zip", zipped, f"{stem}.zip", disabled=count > MOST_PICTURES or not choice.panels)
    with st.container(horizontal=True, gap="xsmall"):
        save_table(lambda: sentence_table(select()), stem, "Table as ", count, lambda: sentences_csv(select()))
    limit = f"The app saves up to {MOST_PICTURES} pictures at once. " if count > MOST_PICTURES else ""
    if settings.is_demo() or run.is_agreement or not choice.panels:  # The command knows only the run's gold.
        return remarks([limit])
    st.caption(f"{limit}From a terminal:")
    source = next((own for own, folder in built_in_runs().items() if folder == run.stored.folder), run.stored.folder)
    command = ["vlparse", "export", str(source), "--output", f"{stem}.zip"]
    command += [*["--filter", query] * bool(query), *["--sort", sort] * (sort != RUN_ORDER)]
    command += PictureOptions(choice.kind, view, choice.width, with_gold).arguments()
    st.code(shlex.join(command), "bash", wrap_lines=True, width=420)


def save_table(
    table: Callable[[], pd.DataFrame],
    stem: str,
    lead: str = "",
    rows: int = 0,
    csv: Callable[[], Iterable[str]] | None = None,
) -> None:
    """Show buttons that save a table as CSV or LaTeX. One that may be long gives its `rows`, and its `csv` in parts."""

    def encoded() -> bytes:
        return b"".join([BOM_UTF8, *(part.encode() for part in (csv() if csv else [to_csv(table())]))])

    save(f"{lead}CSV", encoded, f"{stem}.csv", stem)
    save(f"{lead}LaTeX", lambda: to_latex(table()), f"{stem}.tex", stem, disabled=rows > _MOST_LATEX_ROWS)


def heading(
    title: str, table: Callable[[], pd.DataFrame], plot: Plot | None = None, rows: int = 0, is_lazy: bool = False
) -> None:
    """Show a plot's or a table's title, with its downloads. Lazy ones are sent by a rerun, once their menu opens."""
    bar, stem = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False), stem_of(title)
    bar.markdown(f"**{plain(title)}**", width="stretch")
    menu = bar.popover("Export", type="tertiary", key=f"export {title}", on_change="rerun" if is_lazy else "ignore")
    if is_lazy and not menu.open and has_browser():
        return
    with menu:
        if plot:
            for width, points in PDF_WIDTHS.items():
                save(f"PDF for a {width}", partial(plot_pdf, plot, points), f"{stem}.pdf", stem)
        save_table(table, stem, rows=rows)


def text_table(title: str, rows: Sequence[Row]) -> None:
    """Show rows of text as a table with its title and downloads, or nothing if there are none."""
    if rows:
        heading(title, lambda: with_numbers(pd.DataFrame(rows)))
        columns = list(dict.fromkeys(name for row in rows for name in row))
        st.table([{plain(name): plain(row.get(name, "")) for name in columns} for row in rows], border="horizontal")


def stem_of(title: str) -> str:
    """A file name without its suffix, made from a title's words."""
    return "-".join(re.findall(r"\w+", title.lower())) or "vlparse"
