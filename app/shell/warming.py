"""Loading the models in the background as the app starts, so that the first parse waits only for the detector.

Python runs one thread at a time, so each step waits for a lull between pages. Nothing is downloaded.
"""

import gc
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Condition, Thread

from vlparse_core import VlparseError
from vlparse_core.vision.download import OWL_VIT, SIGLIP, is_downloaded

_THREAD = "warming"
_FIRST_VISIT = 6.0  # The seconds that the browser is given to ask for its first page.
_LULL = 1.0  # The seconds after a page's run in which it reaches the browser.
_PATIENCE = 12.0  # From so many seconds after the start, no step waits.
_TURN = 0.0005  # The seconds for which a step may keep a page waiting. Python's usual are ten times as many.
_CAPTION = "A brown cat with green eyes sits on a blanket."


class Traffic:
    """The pages that are running, and the time from which the server counts as quiet if none is."""

    def __init__(self) -> None:
        self._changed, self._running, self.quiet_from = Condition(), 0, 0.0

    @contextmanager
    def page_run(self) -> Iterator[None]:
        """A block during which the warm-up starts no step."""
        with self._changed:
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self.quiet_from = time.monotonic() + _LULL
                self._changed.notify_all()

    def wait_for_lull(self, deadline: float) -> None:
        with self._changed:
            while (left := (deadline if self._running else min(self.quiet_from, deadline)) - time.monotonic()) > 0:
                self._changed.wait(left)


TRAFFIC = Traffic()


def start() -> None:
    """Start the warm-up, and return at once."""
    # Streamlit warns of a cached call from a thread that draws no page.
    logger = logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context")
    logger.addFilter(lambda record: record.threadName != _THREAD)
    TRAFFIC.quiet_from = time.monotonic() + _FIRST_VISIT
    Thread(target=_warm_up, args=(time.monotonic() + _PATIENCE,), name=_THREAD, daemon=True).start()


def _warm_up(deadline: float) -> None:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_TURN)
    try:
        with suppress(VlparseError, OSError):  # The page meets the same fault, and says it.
            for _ in steps():
                TRAFFIC.wait_for_lull(deadline)
        gc.freeze()  # Or each collection would walk the libraries' objects, and hold up every page.
    finally:
        sys.setswitchinterval(usual)


def steps() -> Iterator[None]:
    """Do all that a first parse and its score would, with the models that are on this machine. Yields before a step."""
    yield
    from vlparse_app.shell import loaders  # Not before, since the server would listen later for it.

    import_module("torch")
    yield
    parser = loaders.parser(loaders.checkpoints()["default"], for_photos=False)
    yield
    parser.parse(None, _CAPTION)
    for part in ("inputs", "pairs_view", "two_models", "what_if"):
        import_module(f"vlparse_app.parse.{part}")
    if not is_downloaded(OWL_VIT):
        return
    yield
    photo, (caption, *_) = next(iter(loaders.sample_captions().items()))  # Parse opens on these.
    parser.parse(photo, _CAPTION, score=False)
    (parse := parser.parse(photo, caption, score=False)).svg()
    if is_downloaded(SIGLIP):
        yield
        parser.scored(parse)
