"""CoNLL-U and CoNLL-X."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.text import read_text
from vlparse_core.structure import JointParse

_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel")


def read_conll(path: Path) -> list[JointParse]:
    """One parse a sentence, named by its `sent_id`. Multiword tokens and empty nodes are passed over."""
    parses = []
    for number, lines in _blocks(read_text(path)):
        if not all(line.startswith("#") for line in lines):
            with located(f"{path}, sentence at line {number}"):
                parses.append(_sentence(lines))
    return parses


def _blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    lines = enumerate((line.strip() for line in text.split("\n")), 1)
    for filled, group in groupby(lines, key=lambda numbered: bool(numbered[1])):
        if filled:
            numbers, block = zip(*group, strict=True)
            yield numbers[0], list(block)


def _sentence(lines: list[str]) -> JointParse:
    try:
        sentence = conllu.parse_token_and_metadata("\n".join(lines), fields=_COLUMNS)
    except ParseException as error:
        raise VlparseError(f"This is not CoNLL, whose columns are separated by tabs. {error}") from error
    words = [word for word in sentence if not isinstance(word["id"], tuple)]
    if any("head" not in word for word in words):
        raise VlparseError("A row has fewer than seven columns. CoNLL has the head in the seventh.")
    if [word["id"] for word in words] != list(range(1, len(words) + 1)):
        raise VlparseError("The tokens are not numbered 1, 2, 3 and so on. Put a blank line between sentences.")
    lemmas = tuple(_given(word["lemma"]) for word in words)
    return JointParse(
        id=sentence.metadata.get("sent_id"),
        tokens=tuple(word["form"] for word in words),
        tags=tuple(_given(word["xpos"]) or _given(word["upos"]) for word in words),
        heads=tuple(word["head"] for word in words),
        relations=tuple(_given(word.get("deprel")) for word in words),
        lemmas=lemmas if any(lemmas) else None,
    )


def _given(value: str | None) -> str | None:
    return None if value == "_" else value
