"""A seeded sample of errors, to read one by one, tag and count."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import exports, loaders, viewing, widgets
from vlparse_app.shell.navigation import IN_URL
from vlparse_core.analysis.error_groups import LARGEST_SAMPLE, SampledError, shuffled_errors, tag_counts
from vlparse_core.analysis.filters.selection import Selection
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.evaluation.agreement import REFERENCE
from vlparse_core.render.view import View
from vlparse_core.store.notes import Note
from vlparse_core.structure import JointParse

_SUGGESTED = ("model is wrong", "gold is wrong", "both are fine", "tagger", "detector")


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
    stepper.caption(f"of {len(drawn):,}, from {count:,}", width="content")

    name += f" against {REFERENCE}" * run.is_agreement  # A note on a difference says nothing of the gold's error there.
    notes, sentence = loaders.notes().on_errors(name), run.sentence(error.sentence)
    mistake = error.among(sentence.mistakes)
    height = viewing.reasons([mistake] if mistake else [], run.is_agreement)
    _note_fields(name, run, _places(run, [error])[0], notes)
    if isinstance(sentence.parse, JointParse):
        view = View(gold=sentence.gold, marked=error.tokens, candidates=3, is_agreement=run.is_agreement)
        if error.item and error.tokens:
            view = replace(view, marked=(), marked_spans=[(error.tokens[0], error.tokens[-1])])
        elif error.item:
            view = replace(view, judges_tuples=True)
        widgets.linked_view(sentence.parse, widgets.photo_pixels(sentence.image), view, 230 + height)
    else:
        st.warning(widgets.plain(f"This input was not parsed. {sentence.parse.error}"))

    own = [notes.get(place, Note()) for place in _places(run, drawn)]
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


def _note_fields(name: str, run: OpenRun, place: tuple[str, str], notes: Mapping[tuple[str, str], Note]) -> None:
    state, note = st.session_state, notes.get(place, Note())
    tags, remark = (f"{field} of {name} {place}" for field in ("tags", "remark"))
    state.update({tags: list(note.tags), remark: note.remark})

    def save() -> None:
        loaders.notes().save_note(name, *place, state[tags], state[remark])

    suggested = [tag.replace("gold", run.worded("gold")) for tag in _SUGGESTED]
    known = dict.fromkeys([*suggested, *sorted({tag for one in notes.values() for tag in one.tags})])
    left, right = st.columns(2, gap="xsmall")
    left.multiselect(
        run.worded("Error's tags"),
        known,
        key=tags,
        on_change=save,
        accept_new_options=True,
        placeholder="Tag it: choose, or type your own",
        label_visibility="collapsed",
        select_all=False,
    )
    right.text_input("Remark", key=remark, on_change=save, placeholder="A remark", label_visibility="collapsed")


def _places(run: OpenRun, errors: Sequence[SampledError]) -> list[tuple[str, str]]:
    """The key of each error's note: its sentence's id or number, and its own name."""
    ids = run.analysis.sentences.take([error.sentence for error in errors]).texts("id").to_pylist()
    return [(name or f"#{error.sentence + 1}", error.name) for name, error in zip(ids, errors, strict=True)]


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
