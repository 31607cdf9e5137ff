"""From descriptions, as text or as bracketed trees, to words and to parses over those words."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import regex

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.brackets import bracketed_parts, from_brackets
from vlparse_core.formats.descriptions import without_header
from vlparse_core.neighborhoods.treebank import Parses
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.neighborhood import LONGEST_DESCRIPTION, Words
from vlparse_core.structure.sentence import check_caption, looks_like_punctuation
from vlparse_core.syntax.tokeniser import tokenise

if TYPE_CHECKING:
    from vlparse_core.syntax.constituency import ConstituencyParser

Source = str | Constituent
_TREE = regex.compile(r"\s*\(\s*[^\s()]*\s*\(")
_LEAST_SHARE = 0.01  # Of a further parse.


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
