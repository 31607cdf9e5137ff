"""Cached loading. Torch comes in only through `parser`."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import streamlit as st

from vlparse_app import settings
from vlparse_app.download import ensure_downloaded
from vlparse_core import VlparseError
from vlparse_core.evaluation.slices.analysis import Analysis
from vlparse_core.formats.jsonl import read_pairs
from vlparse_core.store.checkpoint import CHECKPOINT
from vlparse_core.store.checkpoint import checkpoints as checkpoints_in
from vlparse_core.store.notes import Notes
from vlparse_core.store.predictions import synthetic_runs
from vlparse_core.store.run import RUN, Run
from vlparse_core.structure import Pair
from vlparse_core.workbench.study import Study

if TYPE_CHECKING:
    from vlparse_core import Parser

BUILT_IN = "built-in samples"
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def runs() -> dict[str, Path]:
    """The user's runs by name, and then the built-in ones."""
    own = {run.resolve().name: run for run in RUN.find(settings.runs_folder())}
    return own | {BUILT_IN: settings.BUILT_IN_RUN} | synthetic_runs()


def readable_runs() -> dict[str, Run]:
    """A damaged one is passed over here, and says so when it is chosen."""
    opened = {}
    for name, folder in runs().items():
        with suppress(VlparseError):
            len(run := Run.open(folder))
            opened[name] = run
    return opened


def likeliest_rival(name: str) -> str:
    """The newest other run of as many sentences, or else the user's newest, or else this one."""
    sizes = {other: len(run) for other, run in readable_runs().items()}
    own = [other for other in sizes if other != BUILT_IN and other not in synthetic_runs()]
    likely = [*(other for other in sizes if sizes[other] == sizes.get(name)), *(own if name in own else ())]
    return next((other for other in likely if other != name), name)


def checkpoints() -> dict[str, Path]:
    return checkpoints_in(settings.models_folder())


def notes() -> Notes:
    return Notes.of(settings.runs_folder())


def study(name: str, lender: Study | None = None) -> Study:
    """A run with no gold of its own is scored on the lender's."""
    fresh = Study.of(Run.open(runs()[name]), None if lender is None else lender.judge)
    return _kept(fresh.stamp, fresh)


@st.cache_resource(show_spinner=False, max_entries=8)
def _kept(stamp: str, _study: Study) -> Study:
    return _study


def analysis(study: Study) -> Analysis:
    with st.spinner("Reading the run…"):
        return study.analysis


def computed(
    function: Callable[_Arguments, _Result], *arguments: _Arguments.args, **options: _Arguments.kwargs
) -> _Result:
    """The result of a function of studies and analyses. It is shared, so nobody may change it."""
    return _computed(f"{function.__module__}.{function.__qualname__}", function, arguments, options)


@st.cache_resource(
    show_spinner=False,
    max_entries=96,
    hash_funcs={Analysis: lambda one: str(one.stamp), Study: lambda one: one.stamp},
)
def _computed(name: str, _function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return _function(*arguments, **options)


@st.cache_data(show_spinner=False)
def sample_captions() -> dict[str, list[str]]:
    captions = defaultdict(list)
    for pair in read_pairs(settings.SAMPLE_CAPTIONS):
        if isinstance(pair, Pair) and pair.image and pair.text:
            captions[pair.image].append(pair.text)
    return dict(captions)


def parser(checkpoint: Path) -> "Parser":
    """Its detector is downloaded first, with the progress on the page."""
    loaded = _parser(checkpoint, CHECKPOINT.manifest(checkpoint).stat().st_mtime)
    if (extractor := loaded.sight.extractor) and extractor.record.name == "owlvit":
        ensure_downloaded(extractor.record.model)
    return loaded


@st.cache_resource(show_spinner="Loading the model…", max_entries=3)
def _parser(checkpoint: Path, written: float) -> "Parser":
    from vlparse_core import Parser

    return Parser.load(checkpoint, device=settings.device())
