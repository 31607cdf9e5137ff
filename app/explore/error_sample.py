"""A seeded sample of errors, to read one by one, tag and count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import exports, loaders, viewing, widgets
from vlparse_app.shell.navigation import IN_URL
from vlparse_core import VlparseError
from vlparse_core.analysis.error_groups import LARGEST_SAMPLE, SampledError, shuffled_errors, tag_counts
from vlparse_core.analysis.error_notes import noted_places, pin_notes, places_of, plain_name
from vlparse_core.analysis.filters.selection import Selection
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.render.view import View
from vlparse_core.store.notes import OF_AGREEMENT, Note, Place
from vlparse_core.structure import JointParse

_SUGGESTED = ("model is wrong", "gold is wrong", "both are fine", "tagger", "detector")


@dataclass(frozen=True)
class _NotedRun:
    """A run with the key of its notes, which is None until it has any."""

    name: str
    run: OpenRun
    key: str | None

    @classmethod
    def of(cls, name: str, run: OpenRun) -> "_NotedRun":
        key = loaders.notes().follow(name, run.stored.folder)
        pin_notes(loaders.notes(), loaders.runs())
        return cls(name, run, key)

    @property
    def suffix(self) -> str:
        """A note on a difference from the reference trees says nothing of the gold's error there."""
        return OF_AGREEMENT * self.run.is_agreement

    def notes(self) -> dict[Place, Note]:
        return loaders.notes().on_errors(self.key + self.suffix) if self.key else {}

    def change(self, place: Place, seen: Note, wanted: Note) -> None:
        key = self.key or loaders.notes().claim(self.name, self.run.stored.folder)
        loaders.notes().change_note(key + self.suffix, place, seen, wanted)


def sample(name: str, run: OpenRun, selection: Selection, bar: DeltaGenerator) -> None:
    """Show one error of the sample with fields to tag it, and below it the counts of all tags."""
    if run.gold_table is None:
        st.info("This run has no gold, so it has no errors to sample.")
        return
    stepper = bar.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content")
    with bar.popover("Size and seed"):
        size = st.number_input(run.worded("Errors to draw"), 1, LARGEST_SAMPLE, 30, key="size", **IN_URL)
        seed = st.number_input("Seed", 0, 2**31, 0, key="seed", **IN_URL)
    with st.spinner("Drawing the sample…"):
        errors, count = loaders.computed(shuffled_errors, selection, seed)
    if not (drawn := errors[:size]):
        st.info(run.worded("No word that passes this filter is wrong."))
        return
    is_new = widgets.is_new_listing("drawn", (name, selection.filter, seed))
    error = drawn[widgets.step_through(stepper, np.arange(len(drawn)), len(drawn), is_new, "drawn")]
    stepper.caption(f"of {len(drawn):,}, drawn from {count:,}", width="content")

    noted = _NotedRun.of(name, run)
    notes, sentence = noted.notes(), run.sentence(error.sentence)
    known = drawn if notes else [error]  # Each place takes reading its sentence.
    places = noted_places(run, loaders.computed(places_of, run, tuple(known)), notes)
    mistake = error.among(sentence.mistakes)
    height = viewing.reasons([mistake] if mistake else [], run.is_agreement)
    _note_fields(noted, places[known.index(error)], notes)
    if isinstance(sentence.parse, JointParse):
        view = View(gold=sentence.gold, marked=error.tokens, candidates=3, is_agreement=run.is_agreement)
        if error.item and error.tokens:
            view = replace(view, marked=(), marked_spans=[(error.tokens[0], error.tokens[-1])])
        elif error.item:
            view = replace(view, judges_tuples=True)
        widgets.linked_view(sentence.parse, widgets.photo_pixels(sentence.image), view, 230 + height)
    else:
        st.warning(widgets.plain(f"This input was not parsed. {sentence.parse.error}"))

    own = [notes.get(place, Note()) for place in places] if notes else [Note()] * len(drawn)
    counts = tag_counts([note.tags for note in own]).rename(columns=run.worded)
    exports.heading("Tag counts", lambda: counts)
    if len(counts):
        st.dataframe(counts, hide_index=True, height="content")
    st.caption(
        f"Tagged: {sum(bool(note.tags) for note in own)} of {len(drawn)}. From and To are Wilson's 95% interval."
    )
    if (
        whole := st.expander("The whole sample, with its tags and remarks", key="whole sample", on_change="rerun")
    ).open:
        with whole:
            table = _table(run, drawn, own)
            exports.heading(run.worded("Sampled errors"), lambda: table)
            st.dataframe(table, hide_index=True)
    _show_other_notes(noted, {place: note for place, note in notes.items() if any(note) and place not in places})


def _note_fields(noted: _NotedRun, place: Place, notes: Mapping[Place, Note]) -> None:
    state, note, run = st.session_state, notes.get(place, Note()), noted.run
    tags, remark = (f"{field} of {noted.name}{noted.suffix} {place}" for field in ("tags", "remark"))
    state.update({tags: list(note.tags), remark: note.remark})

    def save(wanted: Note) -> None:
        try:
            noted.change(place, note, wanted)
        except VlparseError as error:
            st.error(widgets.plain(f"The note was not saved. {error}"))

    suggested = [tag.replace("gold", run.worded("gold")) for tag in _SUGGESTED]
    known = dict.fromkeys([*suggested, *sorted({tag for one in notes.values() for tag in one.tags})])
    left, right = st.columns(2, gap="xsmall")
    left.multiselect(
        run.worded("Error's tags"),
        known,
        key=tags,
        on_change=lambda: save(note._replace(tags=tuple(state[tags]))),
        accept_new_options=True,
        placeholder="Tag it: choose, or type your own",
        label_visibility="collapsed",
        select_all=False,
    )
    right.text_input(
        "Remark",
        key=remark,
        on_change=lambda: save(note._replace(remark=state[remark])),
        placeholder="A remark",
        label_visibility="collapsed",
    )


def _show_other_notes(noted: _NotedRun, others: Mapping[Place, Note]) -> None:
    """List the run's notes outside this sample or, if it has none at all, offer those of runs that are gone."""
    if others:
        with st.expander(f"Notes outside this sample: {len(others):,}"):
            st.caption("Another filter or seed drew them, or the run or its gold has changed since.")
            rows = [(at, plain_name(name), "; ".join(note.tags), note.remark) for (at, name), note in others.items()]
            st.dataframe(
                pd.DataFrame(rows, columns=["Sentence", noted.run.worded("Error"), "Tags", "Remark"]), hide_index=True
            )
    elif not noted.key and (lost := loaders.notes().without_run(loaders.runs())):
        with st.expander("Notes of runs that are no longer here"):
            for name, key in lost.items():
                label = f"This run was “{name}”: take its notes"
                st.button(widgets.plain(label), on_click=_take_notes, args=(noted, key))


def _take_notes(noted: _NotedRun, key: str) -> None:
    try:
        loaders.notes().claim(noted.name, noted.run.stored.folder, key)
    except VlparseError as error:
        st.error(widgets.plain(str(error)))


def _table(run: OpenRun, drawn: Sequence[SampledError], notes: Sequence[Note]) -> pd.DataFrame:
    listed = run.analysis.sentences.take([error.sentence for error in drawn])
    texts = (listed.texts(name).to_pylist() for name in ("id", "caption"))
    reasons = loaders.computed(_reasons, run, tuple(drawn))
    rows = [
        (error.sentence + 1, name, caption, error.name, *about, "; ".join(note.tags), note.remark)
        for error, name, caption, about, note in zip(drawn, *texts, reasons, notes, strict=True)
    ]
    titles = ["Sentence", "Id", "Caption", run.worded("Error"), "Kind", "Reason", "Tags", "Remark"]
    return pd.DataFrame(rows, columns=titles)


def _reasons(run: OpenRun, drawn: Sequence[SampledError]) -> list[tuple[str, str]]:
    sentences = run.sentences([error.sentence for error in drawn])
    found = (error.among(sentence.mistakes) for error, sentence in zip(drawn, sentences, strict=True))
    return [(run.worded(one.kind), one.reason) if one else ("no prediction", "") for one in found]
