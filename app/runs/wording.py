"""The commands' messages in the forms' words: fields in place of flags, and the user's own names for files."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from vlparse_core.store.job import UPLOADS

DATASET_FIELDS = {
    "split": "Split",
    "language": "Language",
    "images": "Photos' folder",
    "captions": "Files of captions",
    "instances": "File of boxes",
    "photo_column": "Photo column",
    "caption_column": "Caption column",
    "prefix": "File names' start",
    "seed": "Splits' seed",
}
PREDICTION_FIELDS = {
    "dataset": "Captions and gold",
    "split": "Captions and gold",
    "photos": "Photos",
    "only_predicted": "Keep only what is predicted",
    "boxes": "Boxes",
    "units": "Units",
    "gold": "Other gold",
    "proposals": "Proposals",
    "note": "Note",
}
_TRAINING_FIELDS = {"model": "Model", "photos": "Photos", "epochs": "Epochs", "seed": "Seed"}
FIELDS = {  # By command.
    "data": DATASET_FIELDS,
    "import": PREDICTION_FIELDS,
    "train": _TRAINING_FIELDS,
    "predict": {"split": "Captions", "checkpoint": "Checkpoint", "photos": "Photos to parse"},
}

_UPLOAD = re.compile(rf"[/\\]{re.escape(UPLOADS)}[/\\][0-9a-f]{{12}}")
# What is quoted is the user's own text or a whole command, and stays. A flag may have a value that a field takes.
_QUOTED_OR_FLAG = re.compile(
    r"""(?<!\w)(?:'[^']*'|"[^"]*")(?!\w)|`vlparse [^`]*`|`?(?<![\w-])--(?P<flag>[a-z][a-z-]*[a-z])`?"""
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?= [A-Z`-])")


def in_forms_words(text: str, fields: Mapping[str, str], folders: Iterable[Path]) -> str:
    """A message with each flag as the label of its field, and without the sentences about flags that have none.

    Paths in `folders`, and in the uploads there, lose all that the user never typed.
    """
    for folder in sorted({str(one.resolve()) for one in folders}, key=len, reverse=True):
        upload = re.escape(folder) + _UPLOAD.pattern
        text = re.sub(rf"{upload}[/\\]|{re.escape(folder)}[/\\](?!{re.escape(UPLOADS)})", "", text)
        text = re.sub(upload, "the upload", text)

    def label(found: re.Match[str]) -> str:
        name = found["flag"] and found["flag"].replace("-", "_")
        return found[0] if not name else f"“{fields[name]}”" if name in fields else "\0"

    sentences = _SENTENCE_END.split(_QUOTED_OR_FLAG.sub(label, text).replace(". \0", ". -\0"))
    kept = "".join(one for one in sentences if "\0" not in one).strip() or "The job's log has the cause."
    kept = re.sub(r"\b[uU]se (“[^”]+”) ([\w-]+)(?=[.,]| or )", _as_setting, kept)
    return re.sub(r"(^|[.:] )the upload", r"\1The upload", kept)


def _as_setting(found: re.Match[str]) -> str:
    return f"{'Set' if found[0][0] == 'U' else 'set'} {found[1]} to {found[2]}"
