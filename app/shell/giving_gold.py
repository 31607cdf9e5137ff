"""Giving a run gold from a refinement, a dataset or a file, and putting its earlier gold back."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import loaders, navigation, settings, single_clicks
from vlparse_app.shell.widgets import message
from vlparse_core import VlparseError
from vlparse_core.analysis.error_notes import pin_notes
from vlparse_core.annotation.giving_gold import GivenGold, give_gold, restore_gold
from vlparse_core.annotation.gold_sources import GoldSource, read_gold
from vlparse_core.annotation.refinement.starting import unused_folder
from vlparse_core.store.earlier_gold import earlier_golds
from vlparse_core.store.kinds import DATASET, RUN
from vlparse_core.store.refinement import find_refinements
from vlparse_core.store.run import Run, is_built_in

_UPLOAD, _PATH = "gold upload", "gold path"
_OUTCOME = "gold given"  # The name of the run whose gold was changed last, and what to say of that.


def button(place: DeltaGenerator, name: str, run: Run) -> None:
    """Show a button that opens the panel."""
    if not settings.is_demo():
        label = "Change its gold" if run.has_gold else "Give it gold"
        if (popover := place.popover(label, key="gold panel", on_change="rerun")).open:
            with popover.container(width=440):
                _form(name, run)


def panel(name: str, run: Run) -> None:
    """Show the panel in which a run takes gold."""
    if not settings.is_demo():
        with st.container(border=True, width=560):
            st.markdown("**Score it on your own gold.** Nothing is predicted again.")
            _form(name, run)


def show_outcome(name: str) -> None:
    """Say what came of the latest change to this run's gold, until that is dismissed."""
    changed, text, has_problems = st.session_state.get(_OUTCOME, (None, "", False))
    if changed == name:
        left, right = st.columns([11, 1], gap="xsmall", vertical_alignment="center")
        (left.warning if has_problems else left.success)(message(text))
        right.button("Dismiss", "dismiss gold", on_click=st.session_state.pop, args=(_OUTCOME, None), type="tertiary")


def give_to_run(name: str, source: GoldSource, only: bool = False, before: str = "") -> None:
    """Give gold to a run, or to a copy of a built-in one, and open Errors on it. `before` is said first."""
    run, notes = Run.open(loaders.runs()[name]), loaders.notes()
    pin_notes(notes, loaders.runs())
    copy = _place_for_copy(name) if is_built_in(run.folder) else None
    given = give_gold(run.folder, source, only=only, copy_to=copy)
    if copy:
        if key := notes.key_of(name, run.folder):
            notes.copy_notes(key, notes.claim(copy.name, copy))
        before += f" “{name}” is built in, so a copy took the gold."
    _open_errors(copy.name if copy else name, f"{before} {described(given)}".strip(), bool(source.problems))


def described(given: GivenGold) -> str:
    """All that there is to say of gold that was given."""
    problems, earlier = given.source.problems, given.earlier
    kept = f" Its earlier gold is kept as number {earlier.number}." if earlier and earlier.files else ""
    bad = f" Bad sentences, which were left out: {len(problems):,}. The first: {problems[0]}" if problems else ""
    return given.summary + kept + bad


def action_button(place: DeltaGenerator, label: str, key: str, work: Callable[[], str | None], **options: Any) -> None:
    """Show a button that does the work once, and beneath it any refusal, or else what the work returns."""
    said = f"outcome of {key}"

    def attempt() -> None:
        try:
            with st.spinner("Matching the sentences…"):
                st.session_state[said] = work(), False
        except (VlparseError, OSError) as error:
            st.session_state[said] = str(error), True

    place.button(label, single_clicks.once(key), on_click=attempt, **options)
    text, is_refusal = st.session_state.pop(said, (None, False))
    if text:
        (place.error if is_refusal else place.success)(message(text))


def datasets() -> dict[str, Path]:
    return {folder.resolve().name: folder for folder in DATASET.find(settings.datasets_folder())}


def _form(name: str, run: Run) -> None:
    single_clicks.guard()
    folders = {
        "A refinement": {one.resolve().name: one for one in find_refinements(settings.refinements_folder())},
        "A dataset": datasets(),
    }
    earlier = {one.title: one.number for one in earlier_golds(run)}
    kinds = [*folders, "A file", *["Earlier gold"] * bool(earlier)]
    first = next((kind for kind, found in folders.items() if found), "A file")
    kind = st.segmented_control("Take gold from", kinds, default=first, required=True, key=f"gold kind {len(kinds)}")
    form, state = st.container(gap="xsmall"), st.session_state
    choices = earlier if kind == "Earlier gold" else folders.get(kind)

    def restore() -> None:
        pin_notes(loaders.notes(), loaders.runs())
        _open_errors(name, restore_gold(run.folder, earlier[state[f"gold from {kind}"]]))

    def give() -> None:
        only = run.has_gold and not state["gold of others"]
        if kind in folders:
            give_to_run(name, read_gold(folders[kind][state[f"gold from {kind}"]]), only)
        else:
            with _chosen_file() as path:
                give_to_run(name, read_gold(path), only)

    if choices is None:
        form.file_uploader("CoNLL, bracketed trees, parses.jsonl or a table of scene graphs", key=_UPLOAD)
        form.text_input(
            "Or its path", key=_PATH, disabled=bool(state[_UPLOAD]), placeholder="Type it, then press Enter"
        )
        if not (state[_UPLOAD] or state[_PATH].strip()):
            return
    elif choices:
        form.selectbox(kind, choices, key=f"gold from {kind}", label_visibility="collapsed")
    else:
        form.caption(
            "There is none yet. " + ("Start one on Refine." if kind == "A refinement" else "Import one on Runs.")
        )
        return
    if kind == "Earlier gold":
        action_button(form, "Put it back", "restore gold", restore, type="primary")
        return
    if run.has_gold:
        lacks = "That of other sentences and, beside a file of trees, the boxes. Otherwise this is the only gold."
        form.checkbox("Keep the gold that it lacks", True, key="gold of others", help=lacks)
    if is_built_in(run.folder):
        form.caption("This run is built in, so a copy of it takes the gold.")
    action_button(form, "Use this gold", "give gold", give, type="primary")


@contextmanager
def _chosen_file() -> Iterator[Path]:
    """Yield the path that was typed, or a temporary one that holds the upload. Messages know that by its name alone."""
    if (upload := st.session_state[_UPLOAD]) is None:
        if not (typed := st.session_state[_PATH].strip()):
            raise VlparseError("Upload a file of gold, or give its path.")
        yield Path(os.path.expanduser(typed))  # noqa: PTH111, since `Path` raises at an unknown user.
        return
    with tempfile.TemporaryDirectory(prefix="vlparse-") as folder:
        (path := Path(folder, Path(upload.name).name)).write_bytes(upload.getvalue())
        try:
            yield path
        except VlparseError as error:
            raise VlparseError(str(error).replace(str(path), path.name)) from error


def _place_for_copy(name: str) -> Path:
    if RUN.holds(settings.runs_folder()):
        raise VlparseError(f"{name} is built in. To copy it, give `vlparse app --runs` a folder of runs.")
    return unused_folder(settings.runs_folder(), f"{name} with my gold")


def _open_errors(name: str, text: str, has_problems: bool = False) -> None:
    st.session_state[_OUTCOME] = name, text, has_problems
    navigation.go_to("errors", run=name, agreement=False)
