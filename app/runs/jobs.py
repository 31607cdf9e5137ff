"""The jobs in the sidebar: each one's state, its log, and the button that stops it or runs it again."""

from functools import partial

import streamlit as st

from vlparse_app.runs.tasks import JobLauncher
from vlparse_app.shell import navigation
from vlparse_app.shell.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.store.job import Job, JobState
from vlparse_core.store.run import RUN

_SHOWN, _EVERY = 8, 1.5  # Jobs that have ended, and seconds between looks.
_COLOURS = {
    JobState.RUNNING: "blue",
    JobState.DONE: "green",
    JobState.PARTLY: "orange",
    JobState.FAILED: "red",
    JobState.STOPPED: "gray",
}


def watch(launcher: JobLauncher) -> None:
    """List the jobs in the sidebar, and refresh the list while any is running."""
    running = _running(launcher.jobs())

    @st.fragment(run_every=_EVERY if running else None)
    def listed() -> None:
        jobs = launcher.jobs()
        if _running(jobs) != running or "go_to" in st.session_state:  # The page's lists have changed too.
            st.rerun()
        if not jobs:
            st.caption("None yet. A job runs in a process of its own, so you can leave or reload the page.")
        for place, job in enumerate(jobs):
            if place < _SHOWN or job.folder.name in running:
                with st.container(border=True, gap="xsmall"):
                    _job(launcher, job)

    with st.sidebar:
        st.markdown("**Jobs**")
        listed()


def _running(jobs: list[Job]) -> set[str]:
    return {job.folder.name for job in jobs if job.state == JobState.RUNNING}


def _job(launcher: JobLauncher, job: Job) -> None:
    """Show one job's state, its progress, its button and its log."""
    state, key, log = job.state, job.folder.name, job.log()
    st.markdown(f"{plain(job.title)} :{_COLOURS[state]}-badge[{state}]")
    if state == JobState.RUNNING:
        doing, done, total = job.progress
        st.progress(
            min(done / total, 1.0) if total else 0.0, plain(doing + (f": {done:,} of {total:,}" if total else "…"))
        )
    elif state in (JobState.FAILED, JobState.PARTLY):
        st.caption(plain(job.outcome()[:400]))
    bar = st.container(horizontal=True, gap="xsmall")
    if state == JobState.RUNNING:
        bar.button("Stop", key=f"stop {key}", on_click=job.stop, size="small")
    elif state in (JobState.STOPPED, JobState.FAILED) and bar.button("Run again", key=f"again {key}", size="small"):
        try:
            launcher.resume(job)
            st.rerun()
        except VlparseError as error:  # A fragment runs outside the page's own handler.
            st.warning(plain(str(error)))
    elif state in (JobState.DONE, JobState.PARTLY) and RUN.holds(job.output):
        explore = partial(navigation.go_to, "explore", run=job.output.name)
        bar.button("Explore", key=f"open {key}", on_click=explore, size="small")
    with bar.popover("Log", key=f"log {key}", size="small"):
        st.code(f"{job.script}\n\n{log}", None, wrap_lines=True, height=360, width=640)
