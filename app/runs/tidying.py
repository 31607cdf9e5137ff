"""The buttons that rename and remove a run, a dataset or a checkpoint, and the dialogs that ask first."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.runs import choices
from vlparse_app.runs.tasks import checked_name
from vlparse_app.shell import loaders, settings
from vlparse_app.shell.widgets import message, plain
from vlparse_core import VlparseError
from vlparse_core.api.tidying import Project
from vlparse_core.progress import counted
from vlparse_core.store.folder import FolderFormat
from vlparse_core.store.kinds import DATASET
from vlparse_core.store.training import Training

_ASKING = "tidying"  # The session's key for the dialog that is open.
_LISTED = 8


def project() -> Project:
    return Project(
        settings.datasets_folder(), settings.models_folder(), settings.runs_folder(), settings.refinements_folder()
    )


def offer(bar: DeltaGenerator, kind: FolderFormat, folder: Path, choose: Callable[[Path | None], None]) -> None:
    """Show Rename and Remove for a user's own folder. `choose` is told its new place, or None if it is gone."""
    if not settings.is_demo() and project().is_own(kind, folder):
        _button(bar, "Rename", kind.kind, folder, partial(_ask_name, kind, folder, choose))
        _button(bar, "Remove", kind.kind, folder, partial(_ask_removal, kind, folder, choose))


def offer_discarding(bar: DeltaGenerator, training: Training, choose: Callable[[Path | None], None]) -> None:
    """Show Remove for a training that was stopped."""

    def ask() -> None:
        epochs = counted(len(training.record["curves"]), "whole epoch")
        st.markdown(plain(f"This removes the training of “{training.output.name}”, with its {epochs}."))
        if _is_confirmed():
            project().discard(training)
            _finish(choose, None)

    _button(bar, "Remove", "training", training.output, ask)


def _button(bar: DeltaGenerator, verb: str, noun: str, folder: Path, ask: Callable[[], None]) -> None:
    """Show a button and, from its click until an answer, its dialog. That outlasts the page's own reruns."""
    state, question = st.session_state, (verb, noun, str(folder))
    bar.button(verb, on_click=state.update, args=({_ASKING: question},))

    @st.dialog(f"{verb} the {noun}", on_dismiss=_close)
    def dialog() -> None:
        try:
            ask()
        except (VlparseError, OSError) as error:  # A dialog runs outside the page's own handler.
            st.error(message(str(error)))

    if state.get(_ASKING) == question:
        dialog()


def _ask_name(kind: FolderFormat, folder: Path, choose: Callable[[Path | None], None]) -> None:
    with st.form("rename", border=False):
        name = st.text_input("New name", folder.name)
        st.caption("The runs, refinements and jobs in the app's folders that point to it will follow.")
        if st.form_submit_button("Save the name", type="primary"):
            if name.strip() != folder.name:
                project().rename(kind, folder, checked_name(name))
            _finish(choose, folder.with_name(name.strip()))


def _ask_removal(kind: FolderFormat, folder: Path, choose: Callable[[Path | None], None]) -> None:
    with st.spinner("Looking for what depends on it…"):
        removal = project().removal(kind, folder)
    also = ["Its gold and its cached regions go too."] * (kind is DATASET)
    also += ["The app's copy of the files that you uploaded for it is deleted."] * bool(removal.uploads)
    also += ["The job that made it is dismissed."] * bool(removal.jobs)
    st.markdown(plain(" ".join([f"This removes “{folder.name}”.", *also])))
    losses = removal.losses[:_LISTED] + [f"And {len(removal.losses) - _LISTED:,} more."] * (
        len(removal.losses) > _LISTED
    )
    if losses:
        st.warning("\n".join(f"- {plain(loss)}" for loss in losses))
    else:
        st.markdown("Nothing else in the app's folders depends on it.")
    if removal.kept:
        kept = f"{counted(len(removal.kept), 'file')} of your own, such as {removal.kept[0]}"
        st.markdown(plain(f"Its folder stays, since it holds {kept}."))
    st.caption("Photos and other files that you gave by their path are never removed.")
    if _is_confirmed():
        project().remove(kind, folder)
        _finish(choose, None)


def _is_confirmed() -> bool:
    bar = st.container(horizontal=True)
    is_confirmed = bar.button("Remove for good", type="primary")
    if bar.button("Keep it"):
        _close()
        st.rerun()
    return is_confirmed


def _close() -> None:
    st.session_state.pop(_ASKING, None)


def _finish(choose: Callable[[Path | None], None], folder: Path | None) -> None:
    _close()
    loaders.forget_runs()
    choices.before_next_draw(partial(choose, folder))
    st.rerun()
