"""Checkpoints and unfinished trainings, with their settings and their curves, which are drawn as they grow."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import streamlit as st

from vlparse_app.runs import tidying
from vlparse_app.runs.tasks import JobLauncher
from vlparse_app.shell import exports, listings, navigation, widgets
from vlparse_app.shell.plots import show_plot
from vlparse_core.analysis.listing import ListedCheckpoint, checkpoint_table, listed_checkpoints, settings_table
from vlparse_core.analysis.plots.curves import curve_plots
from vlparse_core.store.job import JobState
from vlparse_core.store.kinds import CHECKPOINT
from vlparse_core.store.training import trainings_in

_EVERY = 2  # Seconds between looks at the folder.


def show_checkpoints(launcher: JobLauncher) -> None:
    """List the trainings and the checkpoints, and show the chosen one."""
    seen = _folder_state(launcher.models)
    jobs = [job for job in launcher.jobs() if job.command == "train" and job.state == JobState.RUNNING]
    listed = listed_checkpoints(launcher.models, [job.output for job in jobs])
    state = st.session_state  # The chosen folder is kept too, since a training's name may change when it ends.
    names = {one.folder.resolve(): name for name, one in reversed(listed.items())}
    running = [one.folder for one in listed.values() if one.is_training]
    begun = [one for one in running if one not in state.get("trainings seen", running)]  # Such a one is shown at once.
    state["trainings seen"] = running
    if (wanted := state.pop("trained folder", next(iter(begun), None))) in names or state.get("trained") not in listed:
        state.trained = names.get(wanted or state.get("last trained", Path()), next(iter(listed)))
    name = st.sidebar.selectbox("Checkpoint", listed, key="trained", persist_state="session")
    state["last trained"] = listed[name].folder.resolve()
    table = checkpoint_table(listed)
    exports.heading("Checkpoints", lambda: table)
    listings.rows_to_open(table, "checkpoints", lambda row: st.session_state.update(trained=table.Name[row]), 215)
    _show_one(name, listed[name])

    looks = count()

    @st.fragment(run_every=_EVERY)
    def watch() -> None:
        # The first call is part of the page's own run, which a quick training would never let end.
        if next(looks) and _folder_state(launcher.models) != seen:
            st.rerun()

    watch()


def watch_training(output: Path) -> None:
    """Open the list of checkpoints on the training that writes this folder."""
    st.session_state["trained folder"] = output.resolve()
    navigation.go_to("runs", do="Checkpoints")


def _folder_state(models: Path) -> object:
    return CHECKPOINT.find(models), [(one.output, one.record["noted"], one.is_running) for one in trainings_in(models)]


def _show_one(name: str, chosen: ListedCheckpoint) -> None:
    def choose(folder: Path | None) -> None:
        st.session_state["trained folder"] = folder and folder.resolve()

    bar = widgets.toolbar("chosen")
    bar.markdown(f"##### {widgets.plain(name)} :gray-badge[{chosen.state}]", width="stretch")
    if chosen.training and not chosen.is_training:
        tidying.offer_discarding(bar, chosen.training, choose)
        st.caption("To go on, press Run again on its job, or give the same command again in a terminal.")
    elif not chosen.is_training:
        tidying.offer(bar, CHECKPOINT, chosen.folder, choose)
    if chosen.error:
        st.error(widgets.message(chosen.error))
    else:
        waiting = "The curves begin with the first steps. Until then, the photos and captions are being made ready."
        show_training(chosen.record, "It has no settings yet.", waiting if chosen.is_training else "")


def show_training(record: Mapping[str, Any], no_settings: str, no_curves: str = "") -> None:
    """Show a checkpoint's settings beside its curves, or these sentences in their place."""
    left, right = st.columns([2, 3])
    with left:
        if len(rows := settings_table(record)):
            exports.heading("Configuration", lambda: rows)
            st.dataframe(rows, hide_index=True, height=460)
        else:
            st.info(no_settings)
    with right:
        plots = curve_plots(record.get("curves") or (), record.get("steps") or ())
        first = int(bool(record.get("steps")))  # The steps have many points, and take a row of their own.
        for plot in plots[:first]:
            show_plot(plot, height=200)
        for start in range(first, len(plots), 2):
            for column, plot in zip(st.columns(2), plots[start:], strict=False):
                with column:
                    show_plot(plot, height=200)
        if not plots and (len(rows) or no_curves):
            st.info(no_curves or "It has no training curves.")
