"""The process that reads a source for the app's preview of an import: `python -m vlparse_core.cli.preview`.

It takes a request as a line of JSON, prints each preview as another, and ends as soon as its input is closed.
"""

import gc
import json
import os
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from threading import Thread
from typing import Any

from vlparse_core import progress
from vlparse_core.analysis.preview import Preview
from vlparse_core.api.previews import dataset_previews, prediction_previews
from vlparse_core.formats.box_conventions import BoxOrder, BoxUnits

_TYPES: dict[str, Any] = dict.fromkeys(("images", "instances", "dataset", "gold", "proposals"), Path)
_TYPES |= {"captions": lambda paths: list(map(Path, paths)), "boxes": BoxOrder, "units": BoxUnits}


def previews(layout: str | None, source: str, options: dict[str, Any]) -> Iterator[Preview]:
    """The previews of a dataset in this layout or, with none, of predictions. What the readers print is remarked."""
    typed = {key: _TYPES[key](value) if key in _TYPES else value for key, value in options.items()}
    made = dataset_previews(layout, Path(source), typed) if layout else prediction_previews(Path(source), typed)
    while True:
        try:
            with progress.overheard() as said:
                preview = next(made, None)
        except OSError as error:
            preview = Preview(error=f"Cannot read {error.filename or source}: {error.strerror}.")
        if preview is None:
            return
        yield replace(preview, remarks=[*dict.fromkeys(said), *preview.remarks]) if preview.is_whole else preview


def _end_with_input() -> None:
    while os.read(0, 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    gc.set_threshold(100_000)
    request, output = json.loads(sys.stdin.readline()), sys.stdout
    Thread(target=_end_with_input, daemon=True).start()
    with redirect_stdout(sys.stderr):  # A plug-in's layout may print.
        for one in previews(**request):
            print(json.dumps(asdict(one)), file=output, flush=True)
