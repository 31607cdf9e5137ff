"""The views of the Compare page."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app import exports, listings, loaders, places, score_panels, viewing, widgets
from vlparse_app.places import IN_URL
from vlparse_core.evaluation.seeds import seed_groups, spread_row
from vlparse_core.evaluation.slices.disagreements import disagreements, with_gains
from vlparse_core.render.figures import POINTS, Format, picture_file
from vlparse_core.render.pair_view import pair_view
from vlparse_core.structure import JointParse
from vlparse_core.workbench.study import Study

_KINDS = {
    "anywhere": "heads > 0 or alignments > 0",
    "in heads": "heads > 0",
    "in alignments": "alignments > 0",
    "and A is better": "gain < 0",
    "and B is better": "gain > 0",
}
_COLUMNS = {"caption": "Caption", "heads": "Heads", "alignments": "Alignments", "dda": "DDA", "zero_aa": "Zero-AA"}


@dataclass
class Rivals:
    names: tuple[str, str]
    a: Study
    b: Study

    def listed(self) -> tuple[pd.DataFrame, int, str]:
        """The disagreements of the chosen kind, how many sentences the runs share, and that kind."""
        kinds = list(_KINDS)[: 3 if self.a.judge is None else None]
        about = "Better is by the sum of the sentence's DDA and Zero-AA."
        kind = st.sidebar.selectbox("They disagree", kinds, key="differ", help=about, **IN_URL)
        with st.spinner("Reading the runs…"):
            table, shared = loaders.computed(_disagreements, self.a, self.b)
        return table.query(_KINDS[kind]), shared, kind

    def summary(self) -> None:
        table, shared, kind = self.listed()
        if self.a.judge is None:
            st.info("Neither run has gold, so there are no scores to compare. Their disagreements are below.")
        else:
            score_panels.comparison(self.a, self.b, self.names)
        rows = table[list(_COLUMNS)].round(1).rename(columns=_COLUMNS).dropna(axis="columns", how="all")
        rows = rows.rename(columns={name: f"{name}, B − A" for name in ("DDA", "Zero-AA")})
        rows.insert(0, "Sentence", rows.index + 1)
        exports.heading(f"They disagree {kind}: {len(table):,} of {shared:,} sentences", lambda: rows)
        if len(rows):
            listings.rows_to_open(
                rows, "disagreements", lambda row: places.go_to("compare", part="Sentence", sentence=int(row) + 1), 390
            )
            st.caption("Click a row for both parses. Heads and Alignments count the words on which they differ.")

    def sentence(self, bar: DeltaGenerator) -> None:
        table, shared, kind = self.listed()
        if table.empty:
            st.info(f"None of their {shared:,} sentences is one on which they disagree {kind}.")
            return
        numbers = table.index.tolist()
        is_new = widgets.is_new_listing("rivals", (self.names, kind))
        is_new |= st.session_state.get("sentence", numbers[0] + 1) - 1 not in numbers
        number = widgets.step_through(bar, numbers, len(self.a.run), is_new)
        number = number if number in numbers else numbers[0]
        bar.caption(f"{numbers.index(number) + 1:,} of {len(numbers):,}", width="stretch")
        own = self.a.sentence(number, viewing.wants_gold(bar, self.a, "judged"))
        other = self.b.sentence(table.other_row[number], with_gold=False)
        assert isinstance(own.parse, JointParse) and isinstance(other.parse, JointParse)
        names = (f"A: {self.names[0]}", f"B: {self.names[1]}")
        picture = pair_view(own.parse, other.parse, names, widgets.photo_pixels(own.image or other.image), own.gold)
        widgets.picture(picture.svg(), 160)
        with bar.popover("Export"):
            for kind in (Format.SVG, Format.PNG, Format.PDF, Format.HTML):
                make = partial(picture_file, picture, kind, POINTS["page"])
                exports.save(kind.upper(), make, f"comparison-{number + 1}{kind.suffix}")


def seeds() -> None:
    studies = {name: one for name, one in loaders.readable_runs().items() if one.has_gold}
    groups = seed_groups({name: (run.checkpoint, run.prediction) for name, run in studies.items()})
    with st.spinner("Scoring the runs…"):
        rows = [spread_row({name: loaders.study(name).scores for name in group.values()}) for group in groups]
    if rows:
        exports.text_table("Runs that differ only in seed", rows)
        st.caption("The mean ± the sample standard deviation, in percent.")
    else:
        st.info("No two runs with gold differ only in seed. Train one model with several seeds, and predict one split:")
        st.code(
            "vlparse train DATASET --seed 1 --output models/mine-1\n"
            "vlparse predict DATASET --checkpoint models/mine-1 --output runs/mine-1",
            "bash",
        )


def _disagreements(a: Study, b: Study) -> tuple[pd.DataFrame, int]:
    table, shared = disagreements(a.parses, b.parses)
    table = with_gains(table, a.analysis, b.analysis)
    return table.assign(gain=table.dda.fillna(0) + table.zero_aa.fillna(0)), shared
