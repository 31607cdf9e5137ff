"""Grammar files: a neighborhood as versioned JSON."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from vlparse_core.errors import VlparseError, located
from vlparse_core.store.record import FileFormat
from vlparse_core.structure.grammar import (
    LEXICAL,
    MAX_DESCRIPTION_WORDS,
    START,
    UNARY,
    UNSEEN_NAME,
    Grammar,
    Induction,
    Neighborhood,
)

MAX_SYMBOLS = 5_000
_Count = Annotated[float, Field(gt=0, lt=1e15)]
_Symbol = Annotated[int, Field(ge=0, lt=MAX_SYMBOLS)]
_Word = Annotated[str, Field(pattern=r"^\S+$")]


class _GrammarFile(BaseModel):
    """The JSON's layout. Rules are (parent, children, count), and the lexicon's word None is the unseen one."""

    induction: Induction
    descriptions: list[Annotated[list[_Word], Field(min_length=1, max_length=MAX_DESCRIPTION_WORDS)]]
    symbols: Annotated[list[_Word], Field(max_length=MAX_SYMBOLS)]
    rules: list[tuple[_Symbol, Annotated[list[_Symbol], Field(min_length=1, max_length=2)], _Count]]
    lexicon: list[tuple[_Symbol, _Word | None, _Count]]
    has_classes: bool = False  # Version 1 has none.


GRAMMAR = FileFormat("grammar", version=2, made_by="vlparse neighborhood induce", schema=_GrammarFile)


def to_json(neighborhood: Neighborhood) -> str:
    return GRAMMAR.to_json(_as_file(neighborhood))


def write_grammar(path: Path, neighborhood: Neighborhood) -> None:
    GRAMMAR.write(path, _as_file(neighborhood))


def read_grammar(path: Path) -> Neighborhood:
    file = GRAMMAR.read(path)
    with located(path):
        return _from_file(file)


def from_json(content: str | bytes) -> Neighborhood:
    return _from_file(GRAMMAR.from_json(content))


def _from_file(file: _GrammarFile) -> Neighborhood:
    """The file's neighborhood, once its rules are checked to have the shapes that the charts assume."""
    listed = sorted({word for _, word, _ in file.lexicon if word})  # So that tables by word outlast a save.
    words = {word: number for number, word in enumerate([None, *listed])}
    tags = {tag for tag, _, _ in file.lexicon}
    for parent, children, _ in file.rules:
        is_unary = len(children) == 1 and (parent == START) != (children[0] in tags)
        if parent in tags or START in (*children, *tags) or not (is_unary or (len(children) == 2 and parent != START)):
            raise VlparseError(
                f"The rule {parent} → {children} is not allowed. Symbol 0 rewrites as one phrase, a phrase as two "
                "symbols or one tag, and a tag as words alone."
            )
    rows = [(parent, *children, UNARY)[:3] for parent, children, _ in file.rules]
    rows += [(tag, words[word], LEXICAL) for tag, word, _ in file.lexicon]
    if (last := max([*tags, *(max(parent, *others) for parent, others, _ in file.rules), 0])) >= len(file.symbols):
        raise VlparseError(f"There is no symbol {last}: `symbols` lists {len(file.symbols)}, counted from 0.")
    rules, counts = np.array(rows, int).reshape(-1, 3), np.array([row[2] for row in [*file.rules, *file.lexicon]])
    grammar = Grammar(
        tuple(file.symbols), tuple(word or UNSEEN_NAME for word in words), rules, counts, file.has_classes
    )
    if not len((grammar := grammar.with_rules(rules, counts)).rules):
        raise VlparseError("Its rules derive no sentence.")
    return Neighborhood(grammar, tuple(map(tuple, file.descriptions)), file.induction)


def _as_file(neighborhood: Neighborhood) -> _GrammarFile:
    grammar = neighborhood.grammar
    rows = list(zip(*grammar.rules.T.tolist(), grammar.counts.tolist(), strict=True))
    return _GrammarFile(
        induction=neighborhood.induction,
        descriptions=list(map(list, neighborhood.descriptions)),
        symbols=list(grammar.categories),
        rules=[(a, [b] if c == UNARY else [b, c], count) for a, b, c, count in rows if c != LEXICAL],
        lexicon=[(tag, grammar.words[word] if word else None, count) for tag, word, c, count in rows if c == LEXICAL],
        has_classes=grammar.has_classes,
    )
