"""A `.txt` that is named after a photo and holds its captions."""

import re
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.stated_caption import RawCaption
from vlparse_core.formats.text import numbered_lines

_NUMBERS = re.compile(r"\d+(?:\s+-?\d*\.\d[\de-]*|\s+\d+){4,}")  # A class and a box, as YOLO's labels have them.


def read_sidecar(path: Path, photo: str, name: str) -> list[RawCaption]:
    """A caption for each line that is not blank. `name` is what messages call the file."""
    lines = list(numbered_lines(path))
    if not lines:
        raise VlparseError(f"{name} is empty. Write its photo's caption in it, or remove it.")
    if all(_NUMBERS.fullmatch(line) for _, line in lines):
        raise VlparseError(f"{name} holds numbers, as a detector's labels do, and no caption. Move it elsewhere.")
    return [RawCaption(f"{name}, line {number}", photo, line) for number, line in lines]
