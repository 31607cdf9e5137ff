"""Cached loading. Torch comes in only through `parser`."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from vlparse_app import settings
from vlparse_core.evaluation.arcs import accuracy_by_arc_length, arc_table
from vlparse_core.evaluation.join import join
from vlparse_core.evaluation.metrics import Rate, evaluate
from vlparse_core.formats.jsonl import read_pairs
from vlparse_core.store.run import RUN, Run, find_runs
from vlparse_core.structure import Pair

if TYPE_CHECKING:
    from vlparse_core import Parser

BUILT_IN = "built-in samples"


def runs() -> dict[str, Path]:
    """The user's runs by name, and then the built-in one."""
    return {run.resolve().name: run for run in find_runs(settings.runs_folder())} | {BUILT_IN: settings.BUILT_IN_RUN}


def scores(run: Run) -> tuple[dict[str, Rate], pd.DataFrame]:
    """A run's metrics, and its accuracy by arc length."""
    return _scores(run.folder, RUN.manifest(run.folder).stat().st_mtime_ns)


@st.cache_data(show_spinner="Scoring the run…", max_entries=16)
def _scores(folder: Path, written: int) -> tuple[dict[str, Rate], pd.DataFrame]:
    run = Run.open(folder)
    joined = join(run.gold(), run.parses_to_score())
    return evaluate(joined), accuracy_by_arc_length(arc_table(joined))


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
