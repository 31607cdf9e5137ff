"""Cached loading of runs, results and models. Torch is imported only by `parser`."""

import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, WeakSet

import streamlit as st
from cachetools import LRUCache, cached

from vlparse_app.shell import settings
from vlparse_app.shell.downloads import ensure_downloaded
from vlparse_app.shell.outside_models import outside_model
from vlparse_core import VlparseError
from vlparse_core.analysis.filters.selection import Selection
from vlparse_core.analysis.open_run import OpenRun, RunSentence
from vlparse_core.analysis.plots.dashboard import Dashboard
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.formats.jsonl import read_pairs
from vlparse_core.inference.outside.answers import GROUNDER
from vlparse_core.store.checkpoint import CHECKPOINT, checkpoint_of
from vlparse_core.store.checkpoint import checkpoints as checkpoints_in
from vlparse_core.store.notes import Notes
from vlparse_core.store.predictions import built_in_runs
from vlparse_core.store.run import RUN, Run
from vlparse_core.structure import Pair
from vlparse_core.vision.download import PINS

if TYPE_CHECKING:
    from vlparse_core import Parser

BUILT_IN = "built-in samples"
_MOST_BYTES, _SMALL_RESULT = 96 * 2**20, 2**18
_OPENINGS: WeakKeyDictionary[OpenRun, Future[object]] = WeakKeyDictionary()
_PARSERS: "WeakSet[Parser]" = WeakSet()  # They share one detector, and what it has seen.
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def runs() -> dict[str, Path]:
    """The user's runs by name, and then the built-in ones. A name that is taken gets "(yours)" after it."""
    built_in = {BUILT_IN if run == settings.BUILT_IN_RUN else name: run for name, run in built_in_runs().items()}
    own: dict[str, Path] = {}
    for run in RUN.find(settings.runs_folder()):
        name = run.resolve().name
        while name in built_in or name in own:
            name += " (yours)"
        own[name] = run
    return own | built_in


def run_name(folder: Path) -> str:
    """The name under which the run in this folder is listed."""
    return next((name for name, run in runs().items() if run.resolve() == folder.resolve()), folder.name)


def forget_runs() -> None:
    """Let go of the open runs, once what they point to has been renamed or removed."""
    _kept.clear()
    _own_checkpoint.clear()


def readable_runs() -> dict[str, Run]:
    """The runs that can be opened, by name. A damaged one is passed over here, and says so when it is chosen."""
    opened = {}
    for name, folder in runs().items():
        with suppress(VlparseError):
            len(run := Run.open(folder))
            opened[name] = run
    return opened


def default_comparison(name: str) -> str:
    """The run to compare with at first: the newest other of as many sentences, or else the user's newest, or itself."""
    sizes = {other: len(run) for other, run in readable_runs().items()}
    own = [other for other in sizes if other != BUILT_IN and other not in built_in_runs()]
    likely = [*(other for other in sizes if sizes[other] == sizes.get(name)), *(own if name in own else ())]
    return next((other for other in likely if other != name), name)


def checkpoints() -> dict[str, Path]:
    return checkpoints_in(settings.models_folder())


def models() -> dict[str, Path | str]:
    """What can parse, by name: the checkpoints' folders, and then the names of the outside models."""
    return {**checkpoints(), **{name: name for name in settings.outside_models()}}


def notes() -> Notes:
    return Notes.of(settings.runs_folder())


def open_run(name: str, lender: OpenRun | None = None) -> OpenRun:
    """The open run of this name. It takes the lender's reference trees or, with no gold of its own, the lender's."""
    run = Run.open(runs()[name])
    if lender is not None and lender.is_agreement:
        return shared(OpenRun(run, None, lender.reference))
    return shared(OpenRun.of(run, None if lender is None else lender.gold_run))


def shared(run: OpenRun) -> OpenRun:
    """The open run like this one that all browsers share."""
    return _kept(run.stamp, run)


@st.cache_resource(show_spinner=False, max_entries=8, validate=lambda run: run.is_intact)
def _kept(stamp: str, _run: OpenRun) -> OpenRun:
    return _run


def analysis(run: OpenRun) -> Analysis:
    """The run's tables, with a progress bar while its index is made.

    That happens in a thread of its own, so that a click meanwhile does not start it again.
    """
    if (opening := _OPENINGS.setdefault(run, fresh := Future[object]())) is fresh:
        start(lambda: run.analysis, opening)
    wait_for(opening, lambda: run.indexed, f"Indexing the run's {len(run.stored):,} sentences. This happens once.")
    if error := opening.exception():
        _OPENINGS.pop(run, None)  # The cause may have been mended by the next click.
        raise error
    return run.analysis


def dashboard(run: OpenRun) -> Dashboard:
    """The run's dashboard, with a progress bar while its index is made."""
    analysis(run)
    return run.dashboard


def sentence(run: OpenRun, number: int, with_gold: bool) -> RunSentence:
    """One sentence of the run. Only its gold needs the index, which is then made with a progress bar."""
    if with_gold:
        analysis(run)
    return run.sentence(number, with_gold)


def start(work: Callable[[], _Result], result: Future[_Result]) -> None:
    """Do the work in a thread of its own, and put what comes of it in `result`."""

    def finish() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    Thread(target=finish, daemon=True).start()


def wait_for(result: Future[_Result], share_done: Callable[[], float], text: str) -> None:
    """Wait for work that was started, under a progress bar unless it ends at once."""
    if wait([result], timeout=0.5).not_done:
        shown = st.empty()
        while wait([result], timeout=0.25).not_done:
            shown.progress(share_done(), text)
        shown.empty()


def _bytes_of(result: object) -> int:
    """A rough size of a cached result. Only selections and tables grow with a run."""
    if isinstance(result, Selection):
        return result.numbers.nbytes + result.matches.nbytes + result.picked.nbytes + _SMALL_RESULT
    return sum(map(_bytes_of, result)) if isinstance(result, tuple) else sys.getsizeof(result) + _SMALL_RESULT


def computed(
    function: Callable[_Arguments, _Result], *arguments: _Arguments.args, **options: _Arguments.kwargs
) -> _Result:
    """The cached result of a function of open runs and analyses. It is shared, so nobody may change it."""
    return _computed(function, *arguments, **options)


@cached(LRUCache(_MOST_BYTES, _bytes_of), lock=Lock())
def _computed(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    return function(*arguments, **options)


def own_checkpoint(run: Run) -> Path | None:
    """The folder of the checkpoint that has the run's weights, if any.

    Weights are hashed again only once a checkpoint has been written or removed.
    """
    folders = [*checkpoints().values(), Path(run.checkpoint.get("folder") or "")]
    written = [(one, CHECKPOINT.manifest(one).stat().st_mtime_ns) for one in folders if CHECKPOINT.holds(one)]
    return _own_checkpoint(repr((run.folder.resolve(), run.written, written)), run) if run.checkpoint else None


@st.cache_resource(show_spinner=False, max_entries=64)
def _own_checkpoint(stamp: str, _run: Run) -> Path | None:
    return checkpoint_of(_run.checkpoint, settings.models_folder())


@st.cache_data(show_spinner=False)
def sample_captions() -> dict[str, list[str]]:
    """The captions of each sample photo."""
    captions = defaultdict(list)
    for pair in read_pairs(settings.SAMPLE_CAPTIONS):
        if isinstance(pair, Pair) and pair.image and pair.text:
            captions[pair.image].append(pair.text)
    return dict(captions)


def parser(checkpoint: Path | str, for_photos: bool = True) -> "Parser":
    """The parser of one of `models`, whose weights or code are loaded once.

    For photos, a checkpoint's detector and vectors are downloaded first, with the progress on the page. An outside
    model may never need them.
    """
    if isinstance(checkpoint, str):
        from vlparse_core.inference.outside.parser import OutsideParser

        return OutsideParser(outside_model(checkpoint), parser(checkpoints()[GROUNDER], for_photos=False))
    loaded = _parser(checkpoint, CHECKPOINT.manifest(checkpoint).stat().st_mtime)
    if for_photos and (extractor := loaded.features.extractor) and extractor.record.name == "owlvit":
        ensure_downloaded(extractor.record.model)
        if (vectors := loaded.config.vectors) in PINS:
            ensure_downloaded(vectors)
    return loaded


@st.cache_resource(show_spinner="Loading the model…", max_entries=3)
def _parser(checkpoint: Path, written: float) -> "Parser":
    from vlparse_core import Parser

    loaded = Parser.load(checkpoint, device=settings.device())
    for other in list(_PARSERS):
        loaded.share_with(other)
    _PARSERS.add(loaded)
    return loaded
