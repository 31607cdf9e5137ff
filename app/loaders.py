"""Cached loading. Torch comes in only through `parser`."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from vlparse_app import settings
from vlparse_core.evaluation.comparison import Comparison, compare
from vlparse_core.evaluation.join import join
from vlparse_core.evaluation.scorecard import Scorecard, scorecard
from vlparse_core.formats.jsonl import read_pairs
from vlparse_core.store.predictions import synthetic_runs
from vlparse_core.store.run import RUN, Run
from vlparse_core.structure import Pair

if TYPE_CHECKING:
    from vlparse_core import Parser

BUILT_IN = "built-in samples"


def runs() -> dict[str, Path]:
    """The user's runs by name, and then the built-in ones."""
    own = {run.resolve().name: run for run in RUN.find(settings.runs_folder())}
    return own | {BUILT_IN: settings.BUILT_IN_RUN} | synthetic_runs()


def scores(run: Run) -> Scorecard:
    return _scores(run.folder, _written(run))


def comparison(a: Run, b: Run) -> Comparison:
    """`a` needs gold. If `b` has none of its own, it is scored on that."""
    return _comparison(a.folder, b.folder, (_written(a), _written(b)))


def _written(run: Run) -> int:
    """Part of a cache's key, so that a run that is made again is scored again."""
    return RUN.manifest(run.folder).stat().st_mtime_ns


@st.cache_data(show_spinner="Scoring the run…", max_entries=16)
def _scores(folder: Path, written: int) -> Scorecard:
    run = Run.open(folder)
    return scorecard(run.gold(), run.parses_to_score(ranked=True), phrases=True)


@st.cache_data(show_spinner="Comparing the runs…", max_entries=16)
def _comparison(a: Path, b: Path, written: tuple[int, int]) -> Comparison:
    both = Run.open(a), Run.open(b)
    return compare(*(join((run if run.has_gold else both[0]).gold(), run.parses_to_score()) for run in both))


@st.cache_data(show_spinner=False)
def sample_captions() -> dict[str, list[str]]:
    captions = defaultdict(list)
    for pair in read_pairs(settings.SAMPLE_CAPTIONS):
        if isinstance(pair, Pair) and pair.image and pair.text:
            captions[pair.image].append(pair.text)
    return dict(captions)


@st.cache_resource(show_spinner="Loading the model…")
def parser() -> "Parser":
    from vlparse_core import Parser

    return Parser.load(device=settings.device())
