"""Explore's views of one run under one filter."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import exports, listings, loaders, viewing, widgets
from vlparse_core.analysis.exporting import pointed
from vlparse_core.analysis.filters.filter import RUN_ORDER, Filter
from vlparse_core.analysis.filters.selection import Selection, select
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.analysis.reasons import asked_for
from vlparse_core.evaluation.ragged import Indices
from vlparse_core.render.view import AlignmentOrder, View
from vlparse_core.structure import Failure


@dataclass
class Explorer:
    """The views of one run under one filter.

    With no filter and no gold, a sentence shows without the rest being read.
    """

    name: str
    run: OpenRun
    wanted: Filter
    sort: str

    @cached_property
    def selection(self) -> Selection:
        return loaders.computed(select, loaders.analysis(self.run), self.wanted, self.sort)

    @cached_property
    def numbers(self) -> Indices:
        """The numbers of the sentences to show, in order."""
        is_whole = not self.wanted.settings and self.sort == RUN_ORDER
        return np.arange(len(self.run.stored)) if is_whole else self.selection.numbers

    def say_why_empty(self) -> None:
        if not self.wanted.settings:
            st.info("This run has no sentences.")
        elif self.run.gold_table is None and self.wanted.needs_gold:
            st.info("This run has no gold, and the filter asks for errors or accuracy. Clear it in the sidebar.")
        elif lack := self.selection.lack:
            st.info(f"{lack} Clear the filter in the sidebar.")
        else:
            wanted = self.wanted.in_words(self.run.is_agreement)
            st.info(widgets.plain(f"No sentence passes this filter: {wanted}. Change it in the sidebar."))

    def sentence(self, bar: DeltaGenerator) -> None:
        """Show one sentence in the linked view, with its errors and its exports."""
        run, numbers = self.run, self.numbers
        is_new = widgets.is_new_listing("run", self.name) | widgets.is_new_listing("filter", (self.wanted, self.sort))
        number = widgets.step_through(bar, numbers, max(len(run.stored), int(numbers.max()) + 1), is_new)
        place = widgets.position_among(numbers, number)
        bar.caption("not in the filter" if place is None else f"{place + 1:,} of {len(numbers):,}", width="stretch")
        with_gold = viewing.wants_gold(bar, run)
        sentence = loaders.sentence(run, number, with_gold)
        parse = sentence.parse
        if isinstance(parse, Failure):
            st.warning(widgets.plain(f"This input was not parsed. {parse.error}"))
            widgets.remarks([f"Id: {parse.id}" if parse.id is not None else ""])
            return
        view, graph = viewing.pick_display(bar, parse, number)
        view, asked = replace(view, gold=sentence.gold, is_agreement=run.is_agreement), []
        if self.wanted.picks_items:
            view, asked = pointed(view, self.selection, number), asked_for(sentence.mistakes, self.selection, number)
        height = viewing.reasons(asked, run.is_agreement)
        pixels = widgets.photo_pixels(sentence.image)
        viewing.show_parse(parse, pixels, view, graph, 200 + height)

        foot = widgets.toolbar("foot")
        about = [f"Id: {parse.id}." if parse.id is not None else "", *viewing.what_is_missing(sentence, with_gold)]
        foot.caption(widgets.plain(" ".join(about)), width="stretch")
        viewing.links(foot, sentence, pixels is not None)
        viewing.other_reasons(sentence, asked)
        with bar.popover("Export"):
            choice = exports.pick_format()
            exports.save_picture(choice, parse, pixels, view, f"{exports.stem_of(self.name)}-{number + 1}")
            self._save_all(choice, view, with_gold)

    def listing(self, bar: DeltaGenerator, is_gallery: bool) -> None:
        """Show the sentences that pass as a gallery or a table."""
        stepper = bar.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        with_gold = viewing.wants_gold(bar, self.run)
        listings.summary(self.selection, with_gold)
        listing = (self.name, self.wanted, self.sort, is_gallery)
        if is_gallery:
            listings.gallery(self.run, self.selection, with_gold, stepper, listing)
        else:
            listings.table(self.selection, stepper, listing)
        with bar.popover("Export"):
            self._save_all(
                exports.pick_format(), View(order=AlignmentOrder(st.session_state.get("order", "all"))), with_gold
            )

    def _save_all(self, choice: exports.PictureChoice, view: View, with_gold: bool) -> None:
        def chosen() -> Selection:
            return select(self.run.analysis, self.wanted, self.sort)

        count = len(self.numbers)
        exports.save_selection(choice, self.name, self.run, chosen, count, view, with_gold, self.wanted.query)
