"""The first download of a pretrained model, with its progress on the page."""

from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock, Thread

import streamlit as st

from vlparse_core.vision.download import NEEDED, counting_bar, is_downloaded, model_folder


@dataclass
class _Download:
    """A download in a thread of its own, which outlasts a click and which all browsers watch."""

    model: str
    folder: Future[Path] = field(default_factory=Future)
    done: int = 0
    total: int = 0

    def run(self) -> None:
        try:
            self.folder.set_result(model_folder(self.model, counting_bar(self._note)))
        except Exception as error:
            self.folder.set_exception(error)

    def _note(self, done: int, total: int) -> None:
        self.done, self.total = done, total


_LATEST: dict[str, _Download] = {}
_STARTING = Lock()


def ensure_downloaded(model: str) -> None:
    """Download the model unless it is there already. One that failed is tried again by the page's next run."""
    if is_downloaded(model):
        return
    with _STARTING:
        if (download := _LATEST.get(model)) is None or download.folder.done():
            download = _LATEST[model] = _Download(model)
            Thread(target=download.run, name="download", daemon=True).start()
    text = f"Downloading {NEEDED.get(model, 'a model')}, {model}. This happens once."
    shown = st.progress(0.0, text)
    while wait([download.folder], timeout=0.25).not_done:
        done, total = download.done, download.total
        megabytes = f" {done / 1e6:,.0f} of {total / 1e6:,.0f} MB" if total else ""
        shown.progress(min(done / total, 1.0) if total else 0.0, text + megabytes)
    shown.empty()
    download.folder.result()
