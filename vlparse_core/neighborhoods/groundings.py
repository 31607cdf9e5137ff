"""Descriptions by grounding: from files and text to words, and to parses over those words."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import regex

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.brackets import bracketed_parts, from_brackets
from vlparse_core.formats.descriptions import (
    Description,
    by_grounding,
    descriptions_in,
    find_grounding,
    is_table,
    read_descriptions,
    with_header_doubted,
    without_header,
)
from vlparse_core.formats.text import read_text
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.neighborhood import LONGEST_DESCRIPTION, Words
from vlparse_core.structure.sentence import check_caption, looks_like_punctuation
from vlparse_core.syntax.tokeniser import tokenise

if TYPE_CHECKING:
    from vlparse_core.syntax.constituency import ConstituencyParser

Source = str | Constituent
Parses = Sequence[tuple[Constituent, float]]  # One description's trees, each with the parser's probability.
Groundings = Mapping[str, Sequence[Source]]
_TREE = regex.compile(r"\s*\(\s*[^\s()]*\s*\(")
_LEAST_SHARE = 0.01  # Of a further parse.


class Query(NamedTuple):
    grounding: str
    words: Words


def is_bracketed(text: str) -> bool:
    return bool(_TREE.match(text))


def source_of(text: str) -> Source:
    """The tree that a text spells out, or else the text. Either is checked to be a usable description."""
    return checked(_tree_or_text(text))


def query_words(text: str) -> Words:
    """There may be none, and then every method rejects it."""
    return words_of(_tree_or_text(text))


def sources_in(text: str, name: str, problems: list[str]) -> list[Source]:
    """A description a line, or trees, which may run over several. One that cannot be used goes into `problems`."""
    text = without_header(text)
    sources, lines = [], text.split("\n")
    if is_bracketed(text) and not any(line[:1].isalnum() for line in lines):
        for number, part in bracketed_parts(text):
            with noted(problems), located(f"{name}, line {number}"):
                sources += [checked(tree) for tree in from_brackets(part)]
    else:
        for number, line in enumerate(lines, 1):
            with noted(problems), located(f"{name}, line {number}"):
                sources += [source_of(line)] if line.strip() else []
    return sources


def checked(source: Source) -> Source:
    if not words_of(source):
        raise VlparseError("There are no words.")
    check_caption(_tokens(source))
    return source


def words_of(source: Source) -> Words:
    words = tuple(_word(token) for token in _tokens(source) if not looks_like_punctuation(token))
    if (count := max(len(words), len(plain_words(words)))) > LONGEST_DESCRIPTION:
        raise VlparseError(f"The sentence has {count:,} words and the limit is {LONGEST_DESCRIPTION}. Shorten it.")
    return words


def plain_words(words: Words) -> Words:
    """As MSVD spells them, with no mark inside: "t-shirt" is two words, and so is "isn't"."""
    return tuple(regex.findall(r"[\p{L}\p{M}\p{N}]+", " ".join(words).replace(" n't", "n't")))


def as_sentence(words: Iterable[str]) -> str:
    text = regex.sub(r" (?=n't\b|'(s|re|ve|ll|d|m)\b)", "", " ".join(words))
    return f"{text[:1].upper()}{text[1:]}."


def parsed(sources: Sequence[Source], n_best: int = 1) -> list[Parses]:
    """A given tree is its own only parse, and needs no parser."""
    texts = list(dict.fromkeys(source for source in sources if isinstance(source, str)))
    found = dict(zip(texts, shipped_parser().n_best(list(map(tokenise, texts)), n_best), strict=True)) if texts else {}
    return [_over_words(found[source] if isinstance(source, str) else [(source, 1.0)]) for source in sources]


@lru_cache(maxsize=1)
def shipped_parser() -> "ConstituencyParser":
    from vlparse_core.syntax.constituency import ConstituencyParser

    return ConstituencyParser.load()


def _tree_or_text(text: str) -> Source:
    trees = from_brackets(text) if is_bracketed(text) else []
    if len(trees) > 1:
        raise VlparseError(f"It holds {len(trees)} trees. Give one for each description.")
    return trees[0] if trees else text


def _over_words(parses: Parses) -> Parses:
    """Trees that differ in punctuation alone become one."""
    shares: dict[Constituent, float] = {}
    for tree, share in parses:
        if share >= _LEAST_SHARE and (bare := tree.without(lambda leaf: looks_like_punctuation(leaf.word))):
            bare = _lowered(bare)
            shares[bare] = shares.get(bare, 0) + share
    return [(tree, share / sum(shares.values())) for tree, share in shares.items()]


def _lowered(tree: Constituent) -> Constituent:
    return Constituent(tree.label, tuple(map(_lowered, tree.children)), _word(tree.word))


def _tokens(source: Source) -> Sequence[str]:
    return tokenise(source) if isinstance(source, str) else source.tokens()


def _word(token: str) -> str:
    return token.lower().replace("’", "'")


def read_groundings(path: Path, problems: list[str]) -> dict[str, list[Source]]:
    """From a table, or from the sents_*.txt of an MSVD folder. A row that cannot be used goes into `problems`."""
    files = sorted(path.glob("sents_*.txt")) if path.is_dir() else [path]
    if not files:
        raise VlparseError(f"{path} has no sents_*.txt. Give MSVD's folder, or a table of groundings and sentences.")
    return _grouped(path, [row for file in files for row in read_descriptions(file)], problems)


def groundings_in(text: str, path: Path, problems: list[str]) -> dict[str, list[Source]]:
    """From a table, or from a plain list, which is one grounding without a name."""
    if is_table(text, path):
        return _grouped(path, descriptions_in(text, path), problems)
    if sources := sources_in(text, path.name, problems):
        return {"": sources}
    raise _unusable(path, problems)


def read_grounding(path: Path, name: str | None, problems: list[str]) -> list[Source]:
    """One grounding's descriptions: from a table, or from a file that holds nothing else."""
    is_list_allowed = not (name or path.is_dir())
    groundings = groundings_in(read_text(path), path, problems) if is_list_allowed else read_groundings(path, problems)
    first = next(iter(groundings))
    if not name and len(groundings) > 1:
        raise VlparseError(f"{path} has {len(groundings):,} groundings. Choose one, as in --grounding {first}.")
    return groundings[find_grounding(name, groundings) if name else first]


def _grouped(path: Path, descriptions: Sequence[Description], problems: list[str]) -> dict[str, list[Source]]:
    groundings: dict[str, list[Source]] = {}
    for name, rows in by_grounding(with_header_doubted(descriptions)).items():
        for row in rows:
            with noted(problems), located(row.place):
                if not name:
                    raise VlparseError("It names no grounding.")
                source = source_of(row.checked_sentence())
                groundings.setdefault(name, []).append(source)
    if not groundings:
        raise _unusable(path, problems)
    return groundings


def _unusable(path: Path, problems: list[str]) -> VlparseError:
    return VlparseError(" ".join([f"{path} has no description that can be used.", *problems[:1]]))
