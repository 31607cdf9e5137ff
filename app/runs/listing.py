"""The runs with their main scores, and the settings and curves of the chosen one."""

from pathlib import Path

import streamlit as st

from vlparse_app.runs import tidying
from vlparse_app.runs.checkpoints import show_training
from vlparse_app.runs.scores import ListedScores
from vlparse_app.shell import exports, giving_gold, listings, loaders, navigation, widgets
from vlparse_app.shell.relinking import offer_relinking
from vlparse_core import VlparseError
from vlparse_core.analysis.listing import run_table
from vlparse_core.render.svg import shortened
from vlparse_core.store.checkpoint import checkpoint_record
from vlparse_core.store.kinds import RUN


def show_runs() -> None:
    """List the runs, and show the chosen one. One that is damaged can still be removed."""
    try:
        name, opened = widgets.pick_run()
    except VlparseError as error:
        st.error(widgets.message(str(error)))
        tidying.offer(widgets.toolbar("chosen"), RUN, loaders.runs()[st.session_state.run], _choose)
        return
    offer_relinking(opened.stored)
    scores = ListedScores(runs := loaders.readable_runs())
    table = run_table(runs, scores.known)
    exports.heading("Runs", lambda: table)
    shown = table.assign(Note=[shortened(note, 72) for note in table.Note])  # The sidebar has the chosen one's in full.
    listings.rows_to_open(shown, "runs", lambda row: navigation.go_to("runs", run=table.Run[row]), 250)
    scores.show_progress()

    record = opened.stored.checkpoint
    if record and "config" not in record and (own := loaders.own_checkpoint(opened.stored)):
        record = checkpoint_record(own)  # An earlier format of run kept only the name and the hash.
    bar = widgets.toolbar("chosen")
    bar.markdown(f"##### {widgets.plain(name)}", width="stretch")
    for page in ("explore", "errors"):
        bar.button(page.capitalize(), on_click=navigation.go_to, args=(page,))
    giving_gold.button(bar, name, opened.stored)
    tidying.offer(bar, RUN, loaders.runs()[name], _choose)
    show_training(record, "This run holds no configuration: it was imported, or its checkpoint is not here.")


def _choose(folder: Path | None) -> None:
    st.session_state.run = loaders.run_name(folder) if folder else next(iter(loaders.runs()))
