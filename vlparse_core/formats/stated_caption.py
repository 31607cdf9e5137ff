"""A caption as a file states it, before it has met its photo."""

from dataclasses import dataclass

from vlparse_core.structure import JointParse


@dataclass(frozen=True)
class RawCaption:
    """A caption as a file states it, before it is tokenised or its photo is found.

    `place` names its file and row, `photo` is the file's name for the photo, and `words` a text or its tokens.
    """

    place: str
    photo: str
    words: str | tuple[str, ...]
    id: str | None = None
    split: str | None = None
    gold: JointParse | None = None
