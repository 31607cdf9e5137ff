"""Runs: what has been made, with its settings and curves, and the jobs that make more."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from vlparse_app.runs import checkpoints, choices, datasets, import_forms, job_forms, jobs, listing
from vlparse_app.runs.tasks import JobLauncher
from vlparse_app.shell import settings, widgets
from vlparse_core import VlparseError

launcher = JobLauncher(settings.datasets_folder(), settings.models_folder(), settings.runs_folder(), settings.device())
VIEWS: dict[str, Callable[[], None]] = {
    "Runs": listing.show_runs,
    "Checkpoints": partial(checkpoints.show_checkpoints, launcher),
    "Datasets": datasets.show_datasets,
    "Import": partial(import_forms.show_forms, launcher),
    "Train and predict": partial(job_forms.show_forms, launcher),
    "Jobs": partial(jobs.show_all, launcher),
}

if settings.is_demo():
    listing.show_runs()
    st.stop()

choices.make_pending()
view = widgets.pick_view(widgets.toolbar(), list(VIEWS), "do")
if view in ("Import", "Train and predict"):
    job_forms.offer_relinking_datasets(launcher)
try:
    VIEWS[view]()
except VlparseError as error:  # The jobs stay.
    st.error(widgets.message(str(error)))
if view != "Jobs":
    jobs.watch(launcher)
