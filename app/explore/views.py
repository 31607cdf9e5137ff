"""Explore's views of one run under one filter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import exports, listings, loaders, viewing, widgets
from vlparse_app.shell.slide_show import Slide, SlideShow, stepping
from vlparse_app.shell.stepping import Stepper
from vlparse_core.analysis.exporting import pointed
from vlparse_core.analysis.filters.filter import RUN_ORDER, Filter
from vlparse_core.analysis.filters.selection import Selection, select
from vlparse_core.analysis.open_run import OpenRun, RunSentence
from vlparse_core.analysis.reasons import Mistake, asked_for
from vlparse_core.evaluation.ragged import Indices
from vlparse_core.render.linked_view import marks_of, slides
from vlparse_core.render.photo_cache import DrawablePhoto, read_reduced
from vlparse_core.render.view import AlignmentOrder, View
from vlparse_core.structure import Failure, JointParse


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
        stepper = Stepper("sentence", self.numbers)
        is_new = widgets.is_new_listing("run", self.name) | widgets.is_new_listing("filter", (self.wanted, self.sort))
        number = widgets.step_controls(bar, stepper, max(len(self.run.stored), int(self.numbers.max()) + 1), is_new)
        with stepping(stepper) as show:
            bar.caption(show.counter(stepper.place), width="stretch")
            self._sentence(bar, show, number, viewing.wants_gold(bar, self.run))

    def _sentence(self, bar: DeltaGenerator, show: SlideShow, number: int, with_gold: bool) -> None:
        sentence = loaders.sentence(self.run, number, with_gold)
        parse = sentence.parse
        if isinstance(parse, Failure):
            st.warning(widgets.plain(f"This input was not parsed. {parse.error}"))
            widgets.remarks([f"Id: {parse.id}" if parse.id is not None else ""])
            return
        display, graph = viewing.pick_display(bar, parse, number)
        view, asked = self._pointed(sentence, display)
        viewing.reasons(asked, self.run.is_agreement)
        with st.container(key="lacks"):
            pixels = widgets.photo_pixels(sentence.image)
        if graph == viewing.LINKED:
            plain_display = replace(display, token=None)
            show.looks = (self.run.stamp, self.wanted, self.sort, with_gold, plain_display)
            show.draw = partial(self._slides, plain_display, with_gold)
            is_as_drawn = display == plain_display and (pixels is not None or not sentence.image)
            show.show(self._slide(sentence, display, with_gold, pixels), is_as_drawn)
        else:
            viewing.show_graph_apart(parse, pixels, view, graph)

        foot, notes = widgets.toolbar("foot"), viewing.notes(sentence, asked, with_gold)
        foot.caption(widgets.plain(notes["remarks"][0][1]), width="stretch")
        viewing.links(foot, sentence, pixels is not None)
        viewing.other_reasons(notes)

        def export() -> None:
            choice = exports.pick_format()
            exports.save_picture(choice, parse, pixels, view, f"{exports.stem_of(self.name)}-{number + 1}")
            self._save_all(choice, view, with_gold)

        widgets.when_open(bar.popover, "Export", export)

    def _pointed(self, sentence: RunSentence, display: View) -> tuple[View, Sequence[Mistake]]:
        """The view of a sentence with its gold and its matches, and the mistakes that the filter asks about."""
        view = replace(display, gold=sentence.gold, is_agreement=self.run.is_agreement)
        if not self.wanted.picks_items:
            return view, []
        number = sentence.number
        return pointed(view, self.selection, number), asked_for(sentence.mistakes, self.selection, number)

    def _slide(self, sentence: RunSentence, display: View, with_gold: bool, pixels: DrawablePhoto | None) -> Slide:
        assert isinstance(sentence.parse, JointParse)
        view, asked = self._pointed(sentence, display)
        drawn = slides(marks_of(sentence.parse, view), pixels)
        return Slide(drawn, 200 + viewing.height_of_reasons(asked), viewing.notes(sentence, asked, with_gold))

    def _slides(self, display: View, with_gold: bool, numbers: Sequence[int]) -> Iterator[Slide | None]:
        for sentence in self.run.sentences(numbers, with_gold):
            if isinstance(sentence.parse, Failure):
                yield None
            else:
                yield self._slide(
                    sentence, display, with_gold, read_reduced(sentence.image) if sentence.image else None
                )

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
        view = View(order=AlignmentOrder(st.session_state.get("order", "all")))
        widgets.when_open(bar.popover, "Export", lambda: self._save_all(exports.pick_format(), view, with_gold))

    def _save_all(self, choice: exports.PictureChoice, view: View, with_gold: bool) -> None:
        def chosen() -> Selection:
            return select(self.run.analysis, self.wanted, self.sort)

        count, query = len(self.numbers), self.wanted.query
        exports.save_selection(choice, self.name, self.run, chosen, count, view, with_gold, query, self.sort)
