"""The scores in the list of runs. They are computed a few at a time, so that a long list shows at once."""

from collections.abc import Mapping
from threading import Lock

import streamlit as st
from cachetools import LRUCache

from vlparse_core.analysis.listing import headline_scores
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.progress import counted
from vlparse_core.store.run import Run

AT_ONCE = 6
_KNOWN: LRUCache[str, dict[str, float]] = LRUCache(10_000)  # By the runs' stamps, for all browsers.
_LOCK = Lock()


class ListedScores:
    """The scores of some runs, as far as they are known. `waiting` has the others' names, in the list's order."""

    def __init__(self, runs: Mapping[str, Run]) -> None:
        self._runs = runs
        self._stamps = {name: OpenRun.of(run).stamp for name, run in runs.items() if run.has_gold}
        with _LOCK:
            self.known = {name: _KNOWN[stamp] for name, stamp in self._stamps.items() if stamp in _KNOWN}
        self.waiting = [name for name in self._stamps if name not in self.known]
        self.unindexed: list[str] = []
        self._shown: int | None = None  # How many scores the table has.
        self._score_some()

    def show_progress(self) -> None:
        """Go on scoring while the page is open, and draw it again once more scores are known."""
        if self.unindexed:
            st.caption(f"Not indexed yet: {counted(len(self.unindexed), 'large run')}. Errors scores one on first use.")
        if self.waiting:
            st.fragment(self._go_on, run_every=0.5)()

    def _go_on(self) -> None:
        st.caption(f"Scoring {counted(len(self.waiting), 'more run')}…")
        if self._shown is None:  # The rest of the page is still to be drawn.
            self._shown = len(self.known)
            return
        self._score_some()
        if len(self.known) >= 2 * self._shown + AT_ONCE or not self.waiting:
            st.rerun()

    def _score_some(self) -> None:
        wanted = len(self.known) + AT_ONCE
        while self.waiting and len(self.known) < wanted:
            if (scores := headline_scores(self._runs[name := self.waiting.pop(0)])) is None:
                self.unindexed.append(name)
                continue
            with _LOCK:
                self.known[name] = _KNOWN[self._stamps[name]] = scores
