"""The jobs, in the sidebar or all on one page: each one's state, its log, and the buttons that act on it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from vlparse_app.runs import tidying
from vlparse_app.runs.checkpoints import watch_training
from vlparse_app.runs.tasks import JobLauncher
from vlparse_app.runs.wording import FIELDS, in_forms_words
from vlparse_app.shell import loaders, navigation
from vlparse_app.shell.widgets import message, plain, toolbar
from vlparse_core import VlparseError
from vlparse_core.progress import counted
from vlparse_core.store.job import Job, JobState
from vlparse_core.store.kinds import CHECKPOINT, RUN

_IN_SIDEBAR, _A_PAGE, _EVERY = 5, 24, 1.5  # Jobs that have ended, and seconds between looks.
_COLUMNS = 3
_NONE = "None yet. A job runs in a process of its own, so you can leave or reload the page."
_COLOURS = {
    JobState.RUNNING: "blue",
    JobState.DONE: "green",
    JobState.PARTLY: "orange",
    JobState.FAILED: "red",
    JobState.STOPPED: "gray",
}


def watch(launcher: JobLauncher) -> None:
    """List the running and the latest jobs in the sidebar, with the way to the others."""

    def listed(jobs: list[Job]) -> None:
        shown = [job for place, job in enumerate(jobs) if place < _IN_SIDEBAR or job.state == JobState.RUNNING]
        for job in shown:
            _job(launcher, job)
        if len(shown) < len(jobs):
            st.button(f"All {len(jobs):,} jobs", on_click=partial(navigation.go_to, "runs", do="Jobs"))

    with st.sidebar:
        st.markdown("**Jobs**")
        _refreshed(launcher, listed)


def show_all(launcher: JobLauncher) -> None:
    """List every job, newest first and a page at a time."""

    def listed(jobs: list[Job]) -> None:
        bar = toolbar("jobs")
        bar.markdown(f"**{counted(len(jobs), 'job')}**", width="stretch")
        pages = range(1, (len(jobs) - 1) // _A_PAGE + 2)
        page = 1
        if len(pages) > 1:
            page = bar.selectbox("Page", pages, format_func="Page {}".format, label_visibility="collapsed", width=130)
        done = [job for job in jobs if job.state == JobState.DONE]
        if bar.button("Dismiss all that are done", disabled=not done, help="What they made stays."):
            _act(partial(_dismiss, *done))
        shown = jobs[(page - 1) * _A_PAGE :][:_A_PAGE]
        for start in range(0, len(shown), _COLUMNS):
            for column, job in zip(st.columns(_COLUMNS), shown[start:], strict=False):
                with column:
                    _job(launcher, job)

    _refreshed(launcher, listed)


def _refreshed(launcher: JobLauncher, show: Callable[[list[Job]], None]) -> None:
    """Show the jobs, again and again while any is running."""
    running = _running(launcher.jobs())

    @st.fragment(run_every=_EVERY if running else None)
    def listed() -> None:
        jobs = launcher.jobs()
        if _running(jobs) != running or "go_to" in st.session_state:  # The page's lists have changed too.
            st.rerun()
        if jobs:
            show(jobs)
        else:
            st.caption(_NONE)

    listed()


def _running(jobs: list[Job]) -> set[str]:
    return {job.folder.name for job in jobs if job.state == JobState.RUNNING}


def _job(launcher: JobLauncher, job: Job) -> None:
    """Show one job's state, its progress, its buttons and its log."""
    state, key, box = job.state, job.folder.name, st.container(border=True, gap="xsmall")
    box.markdown(f"{plain(job.title)} :{_COLOURS[state]}-badge[{state}]")
    if state == JobState.RUNNING:
        doing, done, total = job.progress
        box.progress(
            min(done / total, 1.0) if total else 0.0, plain(doing + (f": {done:,} of {total:,}" if total else "…"))
        )
    elif state in (JobState.FAILED, JobState.PARTLY):
        box.caption(message(in_forms_words(job.outcome(), FIELDS.get(job.command, {}), launcher.places)[:400]))
    bar = box.container(horizontal=True, gap="xsmall")
    button = partial(bar.button, size="small")
    if state == JobState.RUNNING:
        button("Stop", key=f"stop {key}", on_click=job.stop)
    elif state in (JobState.STOPPED, JobState.FAILED) and button("Run again", key=f"again {key}"):
        _act(partial(launcher.resume, job))
    elif state in (JobState.DONE, JobState.PARTLY) and RUN.holds(job.output):
        button("Explore", key=f"open {key}", on_click=_explore, args=(job,))
    if job.command == "train" and (state in (JobState.RUNNING, JobState.STOPPED) or CHECKPOINT.holds(job.output)):
        button("Curves", key=f"curves {key}", on_click=watch_training, args=(job.output,))
    with bar.popover("Log", key=f"log {key}", size="small"):
        st.code(f"{launcher.script(job)}\n\n{job.log()}", None, wrap_lines=True, height=360, width=640)
    if state != JobState.RUNNING and button("Dismiss", key=f"dismiss {key}", help="What it made stays."):
        _act(partial(_dismiss, job))


def _dismiss(*jobs: Job) -> None:
    for job in jobs:
        tidying.project().dismiss(job)


def _explore(job: Job) -> None:
    navigation.go_to("explore", run=loaders.run_name(job.output))


def _act(action: Callable[[], object]) -> None:
    try:
        action()
        st.rerun()
    except (VlparseError, OSError) as error:  # A fragment runs outside the page's own handler.
        st.warning(plain(str(error)))
