"""The views of the Compare page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import exports, listings, loaders, navigation, score_panels, viewing, widgets
from vlparse_app.shell.navigation import IN_URL
from vlparse_app.shell.slide_show import Slide, SlideShow, stepping
from vlparse_app.shell.stepping import Stepper, position_among
from vlparse_core.analysis.open_run import OpenRun, RunSentence
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.evaluation.disagreements import COUNTS, disagreements, self_f1, shared_rows
from vlparse_core.evaluation.ragged import Indices
from vlparse_core.evaluation.reports import Row, seed_groups, spread_row
from vlparse_core.render.figures import PDF_WIDTHS, FigureFormat, picture_file
from vlparse_core.render.pair_view import pair_slides, pair_view
from vlparse_core.render.photo_cache import DrawablePhoto, read_reduced
from vlparse_core.structure import JointParse

_KINDS = {
    "anywhere": " or ".join(f"{name} > 0" for name in COUNTS),
    "in heads": "heads > 0",
    "in alignments": "alignments > 0",
    "in brackets": "brackets > 0",
    "in tuples": "tuples > 0",
    "and A is better": "gain < 0",
    "and B is better": "gain > 0",
}
_FIGURES = {"dda": "DDA", "zero_aa": "Zero-AA", "sentence_f1": "Sentence F1", "tuple_f1": "Tuple F1"}
_COLUMNS = {name: name.capitalize() for name in COUNTS} | {name: f"{title}, B − A" for name, title in _FIGURES.items()}
BROUGHT = "sentence brought to Compare"  # Set when the sentence is another page's, which yields to a disagreement.
_AROUND = 160  # Pixels.
_Pair = tuple[JointParse, JointParse, tuple[str, str], DrawablePhoto | None, JointParse | None]
_SELF_F1 = "Self-F1 is the sentence F1 of one run's brackets against another's."


@dataclass
class RunPair:
    """The two runs that are compared, and the views of them."""

    names: tuple[str, str]
    a: OpenRun
    b: OpenRun

    def listed(self) -> tuple[pd.DataFrame, int, str]:
        """The disagreements of the chosen kind, how many sentences the runs share, and that kind."""
        kinds = list(_KINDS)[: -2 if self.a.gold_run is None else None]
        about = "Better is by the sum of the sentence's DDA, Zero-AA and F1 of brackets and of tuples."
        widgets.warn_of_missing("differ", kinds, "kind of disagreement")
        kind = st.sidebar.selectbox("They disagree", kinds, key="differ", help=about, **IN_URL)
        a, b = loaders.analysis(self.a), loaders.analysis(self.b)
        with st.spinner("Reading the runs…"):
            return *loaders.computed(_of_kind, a, b, kind), kind

    def summary(self) -> None:
        """Show the two runs' scores, and a table of the sentences on which they disagree."""
        table, shared, kind = self.listed()
        if self.a.gold_run is None:
            st.info("Neither run has gold, so there are no scores to compare. Their disagreements are below.")
        else:
            score_panels.comparison(self.a, self.b, self.names)
        analyses = (self.a.analysis, self.b.analysis)
        if any(one.gives_brackets for one in analyses) and (alike := loaders.computed(_self_f1, *analyses)) is not None:
            st.markdown(f"**Self-F1: {alike:.1f}%**", help=_SELF_F1)
        title = f"They disagree {kind}: {len(table):,} of {shared:,} sentences"
        exports.heading(title, lambda: self._rows(table), rows=len(table))
        if len(table):
            part = listings.table_page(widgets.toolbar("pages"), len(table), (self.names, kind))
            listings.rows_to_open(
                self._rows(table, part),
                f"disagreements {part.start}",
                lambda row: navigation.go_to("compare", part="Sentence", sentence=int(row) + 1),
                390,
            )
            counts = "Heads and Alignments count the words on which they differ."
            if _differ_in_sets(table):
                counts = "The counts are of the words, spans or tuples in which they differ."
            st.caption(f"Click a row for both parses. {counts}")

    def _rows(self, table: pd.DataFrame, part: slice = slice(None)) -> pd.DataFrame:
        counts = [name for name in COUNTS if table[name].any()] if _differ_in_sets(table) else ["heads", "alignments"]
        rows = table.iloc[part][[*counts, *(name for name in _FIGURES if table[name].notna().any())]].round(1)
        rows.insert(0, "Caption", self.a.analysis.sentences.take(rows.index.to_numpy()).texts("caption").to_pylist())
        rows.insert(0, "Sentence", rows.index + 1)
        return rows.rename(columns=_COLUMNS)

    def sentence(self, bar: DeltaGenerator) -> None:
        """Show both parses of one sentence. Back and Next go through those on which they disagree."""
        table, shared, kind = self.listed()
        if table.empty:
            st.info(f"None of their {shared:,} sentences is one on which they disagree {kind}.")
            return
        state, stepper = st.session_state, Stepper("sentence", table.index.to_numpy())
        is_new = widgets.is_new_listing("rivals", (self.names, kind))
        is_new |= state.pop(BROUGHT, False) and "sentence" in state and stepper.place is None
        number = widgets.step_controls(bar, stepper, len(self.a.stored), is_new)
        with stepping(stepper) as show:
            bar.caption(show.counter(stepper.place), width="stretch")
            with_gold = viewing.wants_gold(bar, self.a, "judged")
            show.looks = (self.names, self.a.stamp, self.b.stamp, kind, with_gold)
            show.draw = partial(self._slides, table, with_gold)
            if (other_row := self._other_row(table, number)) is None:
                st.info(f"Sentence {number + 1:,} is not one that both runs parse over the same tokens.")
            else:
                self._both_parses(bar, show, self.a.sentence(number, with_gold), self.b.sentence(other_row, False))

    def _other_row(self, table: pd.DataFrame, number: int) -> int | None:
        """The row in B of a sentence of A, whether or not the table lists it."""
        if number in table.index:
            return int(table.other_row[number])
        rows, others = loaders.computed(_shared_rows, self.a.analysis, self.b.analysis)
        return None if (place := position_among(rows, number)) is None else int(others[place])

    def _pair(self, own: RunSentence, other: RunSentence, pixels: DrawablePhoto | None) -> _Pair:
        assert isinstance(own.parse, JointParse) and isinstance(other.parse, JointParse)
        return own.parse, other.parse, (f"A: {self.names[0]}", f"B: {self.names[1]}"), pixels, own.gold

    def _slides(self, table: pd.DataFrame, with_gold: bool, numbers: Sequence[int]) -> Iterator[Slide]:
        others = self.b.sentences(table.other_row[list(numbers)].tolist(), with_gold=False)
        for own, other in zip(self.a.sentences(numbers, with_gold), others, strict=True):
            pixels = read_reduced(photo) if (photo := own.image or other.image) else None
            yield Slide(pair_slides(*self._pair(own, other, pixels)), _AROUND)

    def _both_parses(self, bar: DeltaGenerator, show: SlideShow, own: RunSentence, other: RunSentence) -> None:
        with st.container(key="lacks"):
            pixels = widgets.photo_pixels(photo := own.image or other.image)
        slides = pair_slides(*(pair := self._pair(own, other, pixels)))
        show.show(Slide(slides, _AROUND), is_as_drawn=pixels is not None or not photo)

        def file(kind: FigureFormat) -> bytes | str:
            return (
                slides.html() if kind == FigureFormat.HTML else picture_file(pair_view(*pair), kind, PDF_WIDTHS["page"])
            )

        with bar.popover("Export"):
            for kind in (FigureFormat.SVG, FigureFormat.PNG, FigureFormat.PDF, FigureFormat.HTML):
                exports.save(kind.upper(), partial(file, kind), f"comparison-{own.number + 1}{kind.suffix}")


def seeds() -> None:
    """Show the mean and the spread of each group of runs that differ only in seed."""
    with_gold = {name: one for name, one in loaders.readable_runs().items() if one.has_gold}
    groups = seed_groups({name: (run.checkpoint, run.prediction) for name, run in with_gold.items()})
    about = "For runs that do not record their seed, such as imported ones."
    widgets.warn_of_missing("as seeds", with_gold, "run with gold")
    chosen = st.sidebar.multiselect(
        "Runs to take as seeds", with_gold, key="as seeds", help=about, select_all=False, **IN_URL
    )
    with st.spinner("Scoring the runs…"):
        rows = [_spread(list(names)) for names in (chosen, *map(dict.values, groups)) if len(names) > 1]
    if rows:
        blank = {title: "" for row in rows for title in row}
        exports.text_table("Runs that differ only in seed", [blank | row for row in rows])
        st.caption("The mean ± the sample standard deviation, in percent." + f" {_SELF_F1}" * ("Self-F1" in blank))
    else:
        st.info("No two runs with gold differ only in seed. Train one model with several seeds, and predict one split:")
        st.code(
            "vlparse train DATASET --seed 1 --output models/mine-1\n"
            "vlparse predict DATASET --checkpoint models/mine-1 --output runs/mine-1",
            "bash",
        )
        st.caption("Or choose imported runs in the sidebar.")


def _spread(names: Sequence[str]) -> Row:
    runs = {name: loaders.open_run(name) for name in names}
    row = spread_row({name: loaders.dashboard(run).scores for name, run in runs.items()})
    analyses = [run.analysis for run in runs.values()]
    alike = loaders.computed(_self_f1, *analyses) if any(one.gives_brackets for one in analyses) else None
    return row if alike is None else row | {"Self-F1": f"{alike:.1f}"}


def _self_f1(*runs: Analysis) -> float | None:
    return self_f1(runs)


def _shared_rows(a: Analysis, b: Analysis) -> tuple[Indices, Indices]:
    return shared_rows(a.tables, b.tables)


def _differ_in_sets(table: pd.DataFrame) -> bool:
    return bool(table.brackets.any() or table.tuples.any())


def _of_kind(a: Analysis, b: Analysis, kind: str) -> tuple[pd.DataFrame, int]:
    table, shared = loaders.computed(_disagreements, a, b)
    return table.query(_KINDS[kind]), shared


def _disagreements(a: Analysis, b: Analysis) -> tuple[pd.DataFrame, int]:
    table, shared = disagreements(a.tables, b.tables)
    return table.assign(gain=table[list(_FIGURES)].sum(axis=1)), shared
