"""The detector's first download, with its progress on the page."""

import io
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import streamlit as st
from tqdm import tqdm

from vlparse_core.vision.download import is_downloaded, model_folder


def ensure_downloaded(model: str) -> None:
    """Download the detector unless it is there already, with the progress on the page."""
    if is_downloaded(model):
        return
    text = f"Downloading the detector, {model}. This happens once."
    shown = st.progress(0.0, text)
    progress = {"done": 0, "total": 0}

    class Bar(tqdm):
        """A bar that only counts, since the hub may call it from threads that cannot draw on the page."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            progress.update(done=self.n, total=self.total or 0)

    with ThreadPoolExecutor(1) as pool:
        download = pool.submit(model_folder, model, Bar)
        while wait([download], timeout=0.25).not_done:
            if progress["total"]:
                megabytes = f"{progress['done'] / 1e6:,.0f} of {progress['total'] / 1e6:,.0f} MB"
                shown.progress(min(progress["done"] / progress["total"], 1.0), f"{text} {megabytes}")
    shown.empty()
    download.result()
