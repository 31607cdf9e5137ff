"""Scoring a run against the reference trees in place of gold: the choice, the one click, and the wait."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import streamlit as st

from vlparse_app.shell import loaders, widgets
from vlparse_app.shell.navigation import IN_URL
from vlparse_core import VlparseError
from vlparse_core.analysis import reference
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.evaluation.agreement import AGREEMENT_NOTE, REFERENCE
from vlparse_core.store.index import ReferenceTrees
from vlparse_core.store.run import Run

_ASKED = "reference asked for"  # The run for which the user has clicked. A link alone starts no parsing.


@dataclass
class _Parsing:
    """The making of one run's reference trees, which all browsers share. `done` is the share that is parsed."""

    result: Future[ReferenceTrees] = field(default_factory=Future)
    done: float = 0.0


_PARSINGS: dict[Path, _Parsing] = {}


def chosen(name: str, run: OpenRun) -> OpenRun:
    """The run as it is to be scored: on the reference trees if it has no gold, or if the sidebar asks for them.

    Until they are made, a run with no gold stays as it is, and for one with gold the page ends in the offer.
    """
    if run.stored.has_gold and not st.sidebar.toggle(
        f"Agreement with {REFERENCE}", key="agreement", help=AGREEMENT_NOTE, on_change=_ask, args=(name,), **IN_URL
    ):
        st.session_state.pop(_ASKED, None)
        return run
    trees = reference.kept_reference(run.stored)
    if not trees and st.session_state.get(_ASKED) == name and not _refusal(run):
        trees = _made(run.stored)
    if trees:
        return loaders.shared(OpenRun(run.stored, None, trees))
    if run.stored.has_gold:
        offer(name, run)
        st.stop()
    return run


def offer(name: str, run: OpenRun) -> None:
    """Show the button that makes the run's reference trees, or why there can be none."""
    if refusal := _refusal(run):
        st.warning(widgets.plain(refusal))
        return
    st.button(f"Score its agreement with {REFERENCE}", on_click=_ask, args=(name,))
    st.caption(
        f"The checkpoint “{REFERENCE}” parses the run's own tokens once, and the page then shows where the two differ. "
        "Its trees are a model's, and the run stays as it is."
    )


def _ask(name: str) -> None:
    st.session_state[_ASKED] = name


def _refusal(run: OpenRun) -> str:
    try:
        reference.check_run(run.stored)
    except VlparseError as error:
        return str(error)
    return ""


def _made(run: Run) -> ReferenceTrees:
    """Parse in a thread of its own, under a progress bar, so that a click meanwhile does not start it again."""
    parser, folder = loaders.parser(reference.reference_checkpoint(), for_photos=False), run.folder.resolve()
    if (parsing := _PARSINGS.setdefault(folder, fresh := _Parsing())) is fresh:
        parsing.result.add_done_callback(lambda _: _PARSINGS.pop(folder))
        loaders.start(partial(reference.make_reference, run, parser, partial(setattr, parsing, "done")), parsing.result)
    text = f"Parsing the run's {len(run):,} sentences with {REFERENCE}. This happens once."
    loaders.wait_for(parsing.result, lambda: parsing.done, text)
    st.session_state.pop(_ASKED, None)
    return parsing.result.result()
