"""Runs: what has been made, with its settings and curves, and the jobs that make more."""

from contextlib import suppress

import streamlit as st

from vlparse_app.runs import job_forms, jobs
from vlparse_app.runs.scores import ListedScores
from vlparse_app.runs.tasks import JobLauncher
from vlparse_app.shell import exports, listings, loaders, navigation, settings, widgets
from vlparse_app.shell.plots import show_plot
from vlparse_app.shell.relinking import offer_relinking
from vlparse_core import VlparseError
from vlparse_core.analysis.listing import run_table, settings_table
from vlparse_core.analysis.plots.curves import curve_plots
from vlparse_core.render.svg import shortened
from vlparse_core.store.checkpoint import checkpoint_record
from vlparse_core.store.dataset import DATASET, Dataset

FORMS = {
    "Import": (job_forms.import_dataset, job_forms.import_predictions),
    "Train and predict": (job_forms.train, job_forms.predict),
}

launcher = JobLauncher(settings.datasets_folder(), settings.models_folder(), settings.runs_folder(), settings.device())
view = "Runs" if settings.is_demo() else widgets.pick_view(widgets.toolbar(), ("Runs", *FORMS), "do")
if view in FORMS:
    jobs.watch(launcher)
    for folder in DATASET.find(launcher.data):
        with suppress(VlparseError):  # The forms say what is wrong with a dataset.
            offer_relinking(Dataset.open(folder))
    for column, form in zip(st.columns(2), FORMS[view], strict=True):
        with column:
            try:
                form(launcher)
            except VlparseError as error:  # The other form stays.
                st.error(widgets.plain(str(error)))
    st.stop()

name, opened = widgets.pick_run()
offer_relinking(opened.stored)
if not settings.is_demo():
    jobs.watch(launcher)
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
left, right = st.columns([2, 3])
with left:
    if len(settings_rows := settings_table(record)):
        exports.heading("Configuration", lambda: settings_rows)
        st.dataframe(settings_rows, hide_index=True, height=460)
    else:
        st.info("This run holds no configuration: it was imported, or its checkpoint is not here.")
with right:
    plots = curve_plots(record.get("curves") or ())
    for start in range(0, len(plots), 2):
        for column, plot in zip(st.columns(2), plots[start:], strict=False):
            with column:
                show_plot(plot, height=200)
    if len(settings_rows) and not plots:
        st.info("Its checkpoint has no training curves.")
