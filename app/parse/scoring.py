"""The parses on the Parse page, which are drawn at once and gain their scores in the background."""

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from vlparse_app.shell import widgets
from vlparse_core import VlparseError
from vlparse_core.errors import SetupError
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.inference.outside.answers import lacks_borrowed_score
from vlparse_core.render.drawn_parse import DrawnParse
from vlparse_core.structure import JointParse
from vlparse_core.vision.download import OWL_VIT, SIGLIP, is_downloaded

if TYPE_CHECKING:
    from vlparse_core import Parser

_SCORER = ThreadPoolExecutor(1, "scorer")  # For all visitors, so that scores never take more than a thread.
_QUEUED: set[Future[DrawnParse]] = set()
_A_SCORE, _LONGEST_PAUSE = 0.3, 2.0  # The seconds that a score takes, roughly, and the most between two looks for one.


@dataclass
class _Entry:
    """A parse without its score, and the work that adds it, once that is queued."""

    parser: "Parser"
    parse: DrawnParse
    scoring: Future[DrawnParse] | None = None


@dataclass
class Parses:
    """One visitor's parses. Each is kept while the page shows it, so the run that fills in a score parses nothing.

    `problem` says why this machine has no scores. They are not tried again until the tab is reloaded.
    """

    problem: str = ""
    _entries: dict[Hashable, _Entry] = field(default_factory=dict)
    _shown: set[Hashable] = field(default_factory=set)
    _waiting: list[_Entry] = field(default_factory=list)
    _looking: Future[None] | None = None

    @classmethod
    def begin(cls) -> "Parses":
        """The visitor's parses, at the start of a run of the page."""
        parses: Parses = st.session_state.setdefault("parses", cls())
        parses._shown, parses._waiting = set(), []
        return parses

    def get(self, parser: "Parser", inputs: Hashable, parse: Callable[[], DrawnParse]) -> DrawnParse:
        """The parser's parse of these inputs, with its score if that has come. A new one is made by `parse`."""
        key = (repr(parser.checkpoint), inputs)
        entry = self._entries[key] = self._entries.get(key) or _Entry(parser, parse())
        self._shown.add(key)
        if entry.scoring and entry.scoring.done():
            return entry.scoring.result()
        takes_score = lacks_borrowed_score(entry.parse) if is_outside(parser) else parser.config.gives_support
        if entry.parse.photo is not None and takes_score and not self.problem:
            self._waiting.append(entry)
        return entry.parse

    def look_ahead(self, parser: "Parser", photo: PhotoSource) -> None:
        """Have the detector look at a photo while its caption is being typed. Nothing is downloaded for that."""

        def look() -> None:
            with suppress(VlparseError):  # Its parse meets the same fault, and says it.
                parser.features.regions(photo)

        if self._looking:
            self._looking.cancel()
        if (extractor := parser.features.extractor) and extractor.record.name == "owlvit" and is_downloaded(OWL_VIT):
            self._looking = _SCORER.submit(look)

    def awaits_score(self, parse: JointParse) -> bool:
        """Whether a score is still to come for a parse that `get` has returned."""
        return any(entry.parse is parse for entry in self._waiting)

    def warn_if_unscored(self) -> None:
        """Say, beside the buttons that save them, if any parse that is shown still waits for its score."""
        if self._waiting:
            st.caption("The score is on its way. A file that is saved before it comes does not have it.")

    def forget_others(self) -> None:
        """Let go of the parses that this run has not shown, and of their photos."""
        for key in self._entries.keys() - self._shown:
            if (entry := self._entries.pop(key, None)) and entry.scoring:
                entry.scoring.cancel()

    def fill_in(self) -> None:
        """Start scoring what has been drawn, and have the page run again as each score comes. Call it last."""
        self.forget_others()
        for entry in self._waiting:
            if entry.scoring is None:
                _QUEUED.add(scoring := _SCORER.submit(self._scored, entry.parser, entry.parse))
                scoring.add_done_callback(_QUEUED.discard)
                entry.scoring = scoring
        with st.sidebar:
            if waiting := [entry.scoring for entry in self._waiting if entry.scoring]:
                _watch(waiting)
            elif self.problem:
                st.caption(widgets.message(f"Captions get no score here. {self.problem}"))

    def _scored(self, parser: "Parser", parse: DrawnParse) -> DrawnParse:
        try:
            return parse if self.problem else parser.scored(parse)
        except SetupError as error:
            self.problem = str(error)
        except VlparseError:  # The photo has gone since it was parsed, which the page's next run says.
            pass
        return parse


def is_outside(parser: "Parser") -> bool:
    """Whether the parser is that of an outside model."""
    return "code" in parser.checkpoint


def is_look() -> bool:
    """Whether this run is only a look for a score, and no step of the visitor's.

    A look carries the browser's values of all widgets. Where the page has just set one, that value may be out of date,
    and Streamlit calls the widget's callback as if the visitor had changed it.
    """
    return bool((context := get_script_run_ctx()) and context.fragment_ids_this_run)


def _watch(waiting: Sequence[Future[DrawnParse]]) -> None:
    """Run the page again once a score has come. Meanwhile the page is at rest, and takes the visitor's next step.

    The longer the queue, the less often it looks, since many visitors' looks would take the scorer's time.
    """
    pause = min(_A_SCORE * max(len(_QUEUED), 1), _LONGEST_PAUSE)
    if not is_downloaded(SIGLIP):
        pause = _LONGEST_PAUSE
        st.caption("Downloading the model that scores captions, about 800 MB. This happens once.")

    @st.fragment(run_every=pause)
    def look() -> None:
        if any(scoring.done() for scoring in waiting):
            st.rerun()

    look()
